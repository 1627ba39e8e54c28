#include "address/logs/log_line.h"

#include "base/text.h"

#define ESCAPE '\033'

/* How loggers, JSON, `cat -v` and web pages write a character. */
static const struct {
	const char *spelling;
	char character;
} spellings[] = {
	{"#012", '\n'},	   {"\\n", '\n'},	{"\\012", '\n'},   {"\\x0a", '\n'},
	{"#015", '\r'},	   {"\\r", '\r'},	{"^M", '\r'},	   {"#011", '\t'},
	{"\\t", '\t'},	   {"#033", ESCAPE},	{"\\033", ESCAPE}, {"\\x1b", ESCAPE},
	{"\\x1B", ESCAPE}, {"\\u001b", ESCAPE}, {"^[", ESCAPE},	   {"#000", ' '},
	{"\\x00", ' '},	   {"\u00a0", ' '},	{"&nbsp;", ' '},   {"\\/", '/'},
	{"\\u002B", '+'},  {"\\u002b", '+'},	{"&#43;", '+'},	   {"\\u003c", '<'},
	{"\\u003C", '<'},  {"&lt;", '<'},	{"\\u003e", '>'},  {"\\u003E", '>'},
	{"&gt;", '>'},	   {"\\u001B", ESCAPE},
};

static char take_character(const char **text)
{
	for (size_t i = 0; strchr("#&\\^\xc2", **text) && i < COUNT_OF(spellings); i++) {
		const char *end = skip_text(*text, spellings[i].spelling);
		if (end) {
			*text = end;
			return spellings[i].character;
		}
	}
	return *(*text)++;
}

/* What follows the escape in a control sequence, or in terminfo's reset of the character set. */
static const char *skip_sequence(const char *text)
{
	if (starts_with(text, "(B"))
		return text + strlen("(B");
	if (*text != '[')
		return text;
	const char *last = text + 1 + strspn(text + 1, "0123456789;:?");
	return isalpha((unsigned char)*last) ? last + 1 : text;
}

struct dwfind_error *log_line_read(const char *given, struct log_line *line)
{
	size_t room = strlen(given) + 1;
	*line = (struct log_line){.text = malloc(room),
				  .origins = reallocarray(NULL, room, sizeof(size_t))};
	TRY_ALLOC(line->text && line->origins);
	for (const char *at = given; *at;) {
		line->origins[line->length] = (size_t)(at - given);
		char character = take_character(&at);
		if (character == ESCAPE)
			at = skip_sequence(at);
		else if (character == '\n')
			line->text[line->length++] = '\0';
		else
			line->text[line->length++] = character;
	}
	line->origins[line->length] = room - 1;
	line->text[line->length] = '\0';
	return NULL;
}

void log_line_release(struct log_line *line)
{
	free(line->text);
	free(line->origins);
}

struct dwfind_error *log_line_query(const struct log_line *line, const char *start, const char *end,
				    struct arena *arena, struct dwfind_address *answer)
{
	*answer = (struct dwfind_address){
		.query = arena_strndup(arena, start, (size_t)(end - start)),
		.query_start = line->origins[start - line->text],
		.query_end = line->origins[end - 1 - line->text] + 1,
	};
	TRY_ALLOC(answer->query);
	return NULL;
}

const char *skip_text(const char *text, const char *wanted)
{
	return text && starts_with(text, wanted) ? text + strlen(wanted) : NULL;
}

const char *skip_hex(const char *text, const char *lead, uint64_t *number)
{
	text = skip_text(text, lead);
	size_t digits = text ? strspn(text, HEX_DIGITS) : 0;
	if (digits == 0 || (number && digits > 2 * sizeof(*number)))
		return NULL;
	if (number)
		*number = strtoull(text, NULL, 16);
	return text + digits;
}
