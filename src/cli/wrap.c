#include "wrap.h"

#include "output.h"

#include <string.h>

enum {
	LINE_WIDTH = 100,
};

static size_t line_length(const char *text, size_t width)
{
	size_t length = strcspn(text, " \n");
	while (text[length] == ' ') {
		size_t longer = length + 1 + strcspn(text + length + 1, " \n");
		if (longer > width)
			break;
		length = longer;
	}
	return length;
}

void print_wrapped(unsigned first_indent, unsigned indent, const char *text)
{
	for (unsigned margin = first_indent; *text; margin = indent) {
		size_t length = line_length(text, LINE_WIDTH - margin);
		print_line("%*s%.*s", (int)margin, "", (int)length, text);
		text += length + (text[length] != '\0');
	}
}
