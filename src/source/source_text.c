#include "source/source_text.h"

#include "base/text.h"
#include "target/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MEBIBYTE = 1 << 20,
	MAX_SOURCE_SIZE = 256 * MEBIBYTE,
};

NEVER_NULL static struct dwfind_error *system_failure(void)
{
	return error_new(DWFIND_ERROR_MISSING_FILE, "%m");
}

static struct dwfind_error *check_status(const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return error_new(DWFIND_ERROR_MISSING_FILE, "not a regular file");
	if (status->st_size > MAX_SOURCE_SIZE)
		return error_new(DWFIND_ERROR_MISSING_FILE, "larger than the limit of %d MiB",
				 MAX_SOURCE_SIZE / MEBIBYTE);
	return NULL;
}

/* Reads no more than the size that the file claims, since some in /proc never end. */
static struct dwfind_error *read_bytes(int fd, struct source_text *source)
{
	struct stat status;
	if (fstat(fd, &status) != 0)
		return system_failure();
	TRY(check_status(&status));
	size_t size = (size_t)status.st_size;
	TRY_ALLOC(source->bytes = malloc(size + 1));
	for (ssize_t got = 1; got > 0 && source->size < size; source->size += (size_t)got) {
		got = TEMP_FAILURE_RETRY(
			read(fd, source->bytes + source->size, size - source->size));
		if (got < 0)
			return system_failure();
	}
	source->bytes[source->size] = '\0';
	return NULL;
}

static struct dwfind_error *read_file(const char *path, struct source_text *source)
{
	/* Merely opening a device can have effects, so look first. */
	struct stat status;
	if (stat(path, &status) != 0)
		return system_failure();
	TRY(check_status(&status));
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd < 0 ? system_failure() : read_bytes(fd, source);
}

static struct dwfind_error *find_code(struct source_text *source)
{
	char *code = source->code = malloc(source->size + 1);
	TRY_ALLOC(code);
	memcpy(code, source->bytes, source->size + 1);
	for (char *at = code; (at += strlen(at)) < code + source->size;)
		*at = ' ';
	if (starts_with(code, BYTE_ORDER_MARK))
		memset(code, ' ', strlen(BYTE_ORDER_MARK));
	blank_all_but_code(code, source->language);
	return NULL;
}

/* C compilers also take a lone carriage return for the end of a line. */
static struct dwfind_error *find_lines(struct source_text *source)
{
	const char *line_ends = source->language == LANGUAGE_C ? "\r\n" : "\n";
	for (size_t start = 0; start < source->size;) {
		TRY(VECTOR_PUSH(&source->line_starts, (uint32_t)start));
		start += strcspn(source->code + start, line_ends);
		start += starts_with(source->code + start, "\r\n") ? 2 : 1;
	}
	return NULL;
}

static struct dwfind_error *fill(const char *path, struct source_text *source)
{
	TRY(read_file(path, source));
	TRY_ALLOC(source->path = strdup(path));
	TRY(find_code(source));
	if (source->language == LANGUAGE_C)
		TRY(jumping_macros_find(source->code, &source->jumping_macros));
	return find_lines(source);
}

struct dwfind_error *source_text_read(const char *path, enum source_language language,
				      struct source_text **source)
{
	TRY_ALLOC(*source = calloc(1, sizeof(**source)));
	(*source)->language = language;
	struct dwfind_error *error = fill(path, *source);
	if (error)
		source_text_free(TAKE(*source));
	return error;
}

void source_text_free(struct source_text *source)
{
	if (!source)
		return;
	free(source->path);
	free(source->bytes);
	free(source->code);
	vector_release(&source->line_starts);
	vector_release(&source->jumping_macros);
	free(source);
}

struct source_line source_line(const struct source_text *source, uint32_t number)
{
	uint32_t count = source_line_count(source);
	if (number == 0 || number > count)
		return (struct source_line){source->size, 0};
	size_t start = source->line_starts.items[number - 1];
	size_t end = number < count ? source->line_starts.items[number] : source->size;
	bool is_ended = source->bytes[end - 1] == '\n' || source->bytes[end - 1] == '\r';
	return (struct source_line){start, end - start - is_ended};
}

size_t source_indentation(const struct source_text *source, uint32_t number)
{
	return strspn(source->bytes + source_line(source, number).start, " \t");
}

bool source_has_token_at(const struct source_text *source, uint32_t number, uint32_t column)
{
	struct source_line line = source_line(source, number);
	if (column == 0 || column > line.length)
		return false;
	const char *at = source->bytes + line.start + column - 1;
	return !isspace((unsigned char)*at) &&
	       !(column > 1 && is_word_character(*at) && is_word_character(at[-1]));
}

uint32_t source_line_number(const struct source_text *source, size_t offset)
{
	return (uint32_t)PARTITION_POINT(i, source->line_starts.count,
					 source->line_starts.items[i] <= offset);
}

/* GCC declares "Table<T>::" and "insert(" on the first of their lines. */
static const char *declaration_end(const struct source_text *source, uint32_t number)
{
	struct source_line line = source_line(source, number);
	const char *start = source->code + line.start;
	bool is_scoped = memchr(start, '<', line.length) || memmem(start, line.length, "::", 2);
	size_t before_parameters = is_scoped ? strcspn(start, "({;") : 0;
	return start + (before_parameters > line.length ? before_parameters : line.length);
}

const char *source_find_word(const struct source_text *source, uint32_t number, const char *word,
			     size_t length, const char *from)
{
	const char *limit = declaration_end(source, number);
	for (const char *at = from ? from : source->code + source_line(source, number).start;
	     at < limit;) {
		const char *end = word_end(at);
		if (length && (size_t)(end - at) == length && memcmp(at, word, length) == 0)
			return at;
		at = end > at ? end : at + 1;
	}
	return NULL;
}

bool source_has_md5(struct source_text *source, const uint8_t *md5)
{
	if (!source->has_md5) {
		MD5_CTX state;
		MD5Init(&state);
		MD5Update(&state, (const uint8_t *)source->bytes, source->size);
		MD5Final(source->md5, &state);
		source->has_md5 = true;
	}
	return memcmp(source->md5, md5, sizeof(source->md5)) == 0;
}
