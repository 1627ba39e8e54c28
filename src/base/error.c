#define DEFINING_ERRORS
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct dwfind_error {
	enum dwfind_error_code code;
	char *message;
	const struct dwfind_remedy *remedies;
};

static char no_memory_message[] = "out of memory";
static struct dwfind_error no_memory = {DWFIND_ERROR_NO_MEMORY, no_memory_message, NULL};

static _Thread_local unsigned long shortages;

unsigned long dwfind_memory_shortages(void)
{
	return shortages;
}

void count_memory_shortages(unsigned long count)
{
	shortages += count;
}

struct dwfind_error *error_no_memory(void)
{
	shortages++;
	return &no_memory;
}

PRINTF_LIKE(1, 0) char *format_or_null(const char *format, va_list arguments)
{
	char *text;
	if (vasprintf(&text, format, arguments) >= 0)
		return text;
	count_memory_shortages(1);
	return NULL;
}

struct dwfind_error *error_new(enum dwfind_error_code code, const char *format, ...)
{
	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
	struct dwfind_error *error = message ? malloc(sizeof(*error)) : NULL;
	if (!error)
		return error_no_memory();
	*error = (struct dwfind_error){code, TAKE(message), NULL};
	return error;
}

bool remedies_append(const struct dwfind_remedy **list, const struct dwfind_remedy *more)
{
	for (; more; more = more->next) {
		const struct dwfind_remedy **end = list;
		while (*end && (*end)->kind != more->kind)
			end = (const struct dwfind_remedy **)&(*end)->next;
		if (*end)
			continue;
		size_t subject_size = more->subject ? strlen(more->subject) + 1 : 0;
		struct dwfind_remedy *copy = malloc(sizeof(*copy) + subject_size);
		if (!copy)
			return false;
		*copy = (struct dwfind_remedy){.kind = more->kind};
		if (more->subject)
			copy->subject = memcpy(copy + 1, more->subject, subject_size);
		*end = copy;
	}
	return true;
}

void remedies_free(const struct dwfind_remedy *list)
{
	while (list) {
		const struct dwfind_remedy *next = list->next;
		free((void *)list);
		list = next;
	}
}

struct dwfind_error *error_suggest(struct dwfind_error *cause, const struct dwfind_remedy *remedies)
{
	if (!cause || cause == &no_memory || remedies_append(&cause->remedies, remedies))
		return cause;
	dwfind_error_free(cause);
	return error_no_memory();
}

static struct dwfind_error *reword(struct dwfind_error *cause, const char *first,
				   const char *separator, const char *second)
{
	struct dwfind_error *error =
		first && second ? error_new(cause->code, "%s%s%s", first, separator, second)
				: error_no_memory();
	error = error_suggest(error, cause->remedies);
	dwfind_error_free(cause);
	return error;
}

struct dwfind_error *error_prefix(struct dwfind_error *cause, const char *format, ...)
{
	if (!cause || cause == &no_memory)
		return cause;
	AUTO_FREE char *prefix = FORMAT_ARGUMENTS(format);
	return reword(cause, prefix, ": ", cause->message);
}

struct dwfind_error *error_add_line(struct dwfind_error *cause, const char *format, ...)
{
	if (!cause || cause == &no_memory)
		return cause;
	AUTO_FREE char *line = FORMAT_ARGUMENTS(format);
	return reword(cause, cause->message, "\n", line);
}

struct dwfind_error *error_copy(const struct dwfind_error *error)
{
	if (error == &no_memory)
		return error_no_memory();
	return error_suggest(error_new(error->code, "%s", error->message), error->remedies);
}

enum dwfind_error_code dwfind_error_code(const struct dwfind_error *error)
{
	return error->code;
}

const char *dwfind_error_message(const struct dwfind_error *error)
{
	return error->message;
}

const struct dwfind_remedy *dwfind_error_remedies(const struct dwfind_error *error)
{
	return error->remedies;
}

void dwfind_error_free(struct dwfind_error *error)
{
	if (!error || error == &no_memory)
		return;
	free(error->message);
	remedies_free(error->remedies);
	free(error);
}

void error_release(struct dwfind_error **error)
{
	dwfind_error_free(TAKE(*error));
}

void free_pointee(void *pointer_to_pointer)
{
	void *pointer;
	memcpy(&pointer, pointer_to_pointer, sizeof(pointer));
	free(pointer);
}
