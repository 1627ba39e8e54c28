#include "allocation.h"

#include "output.h"

#include <stdio.h>

void stop_if_memory_ran_out(void)
{
	if (dwfind_memory_shortages() > 0)
		exit_out_of_memory();
}

void *allocated(void *pointer)
{
	if (!pointer)
		exit_out_of_memory();
	return pointer;
}

char *new_text_from(const char *format, va_list arguments)
{
	char *text;
	return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *new_text(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = new_text_from(format, arguments);
	va_end(arguments);
	return text;
}
