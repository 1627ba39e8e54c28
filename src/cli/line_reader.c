#include "line_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\uFEFF"
#define SPELT_NUL "\\x00"

enum {
	READ_SIZE = 1 << 16,
	UNMARKED_SAMPLE = 16,
	MAX_LINE_LENGTH = 1 << 20,
	BATCH_BYTES = 1 << 21,
	BATCH_LINES = 1 << 17,
	/* A full batch, then a read of nothing but NUL bytes or of nothing but newlines. */
	TEXT_CAPACITY = BATCH_BYTES + READ_SIZE * sizeof(SPELT_NUL),
	LINE_CAPACITY = BATCH_LINES + READ_SIZE + 1,
};

struct reader {
	char input[READ_SIZE];
	char text[TEXT_CAPACITY];
	size_t used;
	size_t line_start; /* Of the line that has no end yet. */
	char *lines[LINE_CAPACITY];
	size_t count;
	bool has_started;
	const struct foreign_form *form; /* NULL for plain text. */
};

/* How a file starts that people take for a log, and how to get its text. */
struct foreign_form {
	const char *start;
	const char *name;
	const char *advice;
};

static const struct foreign_form foreign_forms[] = {
	{"\xff\xfe", "UTF-16 text", "pass it through `iconv -f UTF-16`"},
	{"\xfe\xff", "UTF-16 text", "pass it through `iconv -f UTF-16`"},
	{"\x1f\x8b", "compressed with gzip", "pass it through `zcat`"},
	{"\xfd"
	 "7zXZ",
	 "compressed with xz", "pass it through `xzcat`"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "pass it through `zstdcat`"},
	{"BZh91AY&SY", "compressed with bzip2", "pass it through `bzcat`"},
	{"PK\x03\x04", "a zip archive", "pass it through `unzip -p`"},
	{"LPKSHHRH", "a journal of systemd", "read it with `journalctl --file`"},
	{"\x7f"
	 "ELF",
	 "an ELF file", "name a program with -x, a kernel with -k, and a core with --stack"},
};

/* With no byte order mark, every other byte of a log's start is still 0. */
static const struct foreign_form unmarked_forms[] = {
	{"", "UTF-16 text", "pass it through `iconv -f UTF-16BE`"},
	{"", "UTF-16 text", "pass it through `iconv -f UTF-16LE`"},
};

static const struct foreign_form *foreign_form_of(const char *input, size_t size)
{
	for (size_t i = 0; i < sizeof(foreign_forms) / sizeof(*foreign_forms); i++) {
		size_t length = strlen(foreign_forms[i].start);
		if (size >= length && memcmp(input, foreign_forms[i].start, length) == 0)
			return &foreign_forms[i];
	}
	size_t zero_side = size > 0 && input[0], at = 0;
	while (at < size && at < UNMARKED_SAMPLE && (at % 2 == zero_side) == (input[at] == 0))
		at++;
	return at == UNMARKED_SAMPLE ? &unmarked_forms[zero_side] : NULL;
}

static void end_line(struct reader *reader)
{
	char *line = reader->text + reader->line_start;
	if (reader->used - reader->line_start >= MAX_LINE_LENGTH)
		report(DWFIND_MESSAGE_WARNING, "a line was cut short, at %d bytes",
		       MAX_LINE_LENGTH);
	reader->text[reader->used++] = '\0';
	reader->line_start = reader->used;
	if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		line += strlen(BYTE_ORDER_MARK);
	reader->lines[reader->count++] = line;
}

/* A serial console's log may have a CR in place of each LF, or after it. */
static void end_line_at_bare_return(struct reader *reader)
{
	size_t used = reader->used;
	while (reader->used > reader->line_start && reader->text[reader->used - 1] == '\r')
		reader->used--;
	if (reader->used < used && reader->used > reader->line_start)
		end_line(reader);
}

static void take_input(struct reader *reader, size_t size)
{
	for (const char *byte = reader->input; byte < reader->input + size; byte++) {
		if (*byte != '\n' && *byte != '\r')
			end_line_at_bare_return(reader);
		if (*byte == '\n')
			end_line(reader);
		else if (reader->used - reader->line_start >= MAX_LINE_LENGTH)
			continue;
		else if (*byte)
			reader->text[reader->used++] = *byte;
		else
			reader->used = (size_t)(stpcpy(reader->text + reader->used, SPELT_NUL) -
						reader->text);
	}
}

static bool hand_over(struct reader *reader, lines_handler *handle, void *data)
{
	bool goes_on = reader->count == 0 || handle(data, reader->lines, reader->count);
	print_flush();
	reader->used -= reader->line_start;
	memmove(reader->text, reader->text + reader->line_start, reader->used);
	reader->line_start = 0;
	reader->count = 0;
	return goes_on;
}

static bool has_input(int descriptor, int timeout)
{
	return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, timeout) > 0;
}

/* Gives an errno, or 0. */
static int pump(struct reader *reader, int descriptor, lines_handler *handle, void *data)
{
	for (;;) {
		ssize_t size = read(descriptor, reader->input, sizeof(reader->input));
		if (size < 0 && errno != EINTR && errno != EAGAIN)
			return errno;
		if (size < 0) {
			has_input(descriptor, -1);
			continue;
		}
		if (!reader->has_started &&
		    (reader->form = foreign_form_of(reader->input, (size_t)size)))
			return 0;
		reader->has_started = true;
		take_input(reader, (size_t)size);
		if (size == 0 && reader->used > reader->line_start)
			end_line(reader);
		bool is_full = reader->used >= BATCH_BYTES || reader->count >= BATCH_LINES;
		if (size > 0 && !is_full && has_input(descriptor, 0))
			continue;
		if (!hand_over(reader, handle, data) || size == 0)
			return 0;
	}
}

enum exit_status read_lines(const char *path, lines_handler *handle, void *data)
{
	bool is_standard = strcmp(path, "-") == 0;
	int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (descriptor < 0)
		return report_failure(EXIT_BAD_INPUT, "cannot open %s: %m", path);
	struct reader *reader = allocated(calloc(1, sizeof(*reader)));
	int failure = pump(reader, descriptor, handle, data);
	const struct foreign_form *form = reader->form;
	free(reader);
	if (!is_standard)
		close(descriptor);
	const char *name = is_standard ? "standard input" : path;
	if (form)
		return report_failure(EXIT_BAD_INPUT, "%s is %s, not plain text; %s", name,
				      form->name, form->advice);
	if (failure)
		return report_failure(EXIT_BAD_INPUT, "cannot read %s: %s", name,
				      strerror(failure));
	return EXIT_ANSWERED;
}
