#include "base/text.h"

void text_append_bytes(struct text *text, const char *bytes, size_t length)
{
	AUTO_ERROR struct dwfind_error *error = VECTOR_RESERVE(&text->bytes, length + 1);
	text->failed |= error != NULL;
	if (text->failed)
		return;
	memcpy(text->bytes.items + text->bytes.count, bytes, length);
	text->bytes.count += length;
	text->bytes.items[text->bytes.count] = '\0';
}

void text_append(struct text *text, const char *string)
{
	text_append_bytes(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...)
{
	AUTO_FREE char *piece = FORMAT_ARGUMENTS(format);
	if (piece)
		text_append(text, piece);
	else
		text->failed = true;
}

void text_append_hex(struct text *text, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		text_printf(text, "%02x", bytes.data[i]);
}

const char *text_string(const struct text *text)
{
	return text->bytes.count ? text->bytes.items : "";
}

char *text_finish(const struct text *text, struct arena *arena)
{
	return text->failed ? NULL : arena_strndup(arena, text_string(text), text->bytes.count);
}

void text_release(struct text *text)
{
	vector_release(&text->bytes);
	text->failed = false;
}

const char *bytes_in_hex(struct arena *arena, struct bytes bytes)
{
	AUTO_TEXT struct text hex = {0};
	text_append_hex(&hex, bytes);
	return text_finish(&hex, arena);
}
