#include "base/syntax.h"

#include "base/text.h"

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct dwfind_error *syntax_error(const char *text, const char *place, const char *format, ...)
{
	AUTO_FREE char *complaint = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(complaint);

	/* Controls are blanked, so that each character takes one column. */
	AUTO_TEXT struct text echo = {0};
	int column = 0;
	for (const char *at = text; *at; at++) {
		text_append_bytes(&echo, (unsigned char)*at < ' ' ? " " : at, 1);
		column += at < place && !continues_character(*at);
	}
	return error_new(DWFIND_ERROR_USAGE, "%s\n  %s\n  %*s^", complaint, text_string(&echo),
			 column, "");
}
