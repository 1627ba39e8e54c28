#include "escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

/* Controls, and the characters that break a line or turn the text around. */
static bool is_unsafe(ucs4_t character)
{
	if (character < 0x80)
		return (character < ' ' && character != '\t') || character == 0x7f;
	return uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Cc |
								   UC_CATEGORY_MASK_Zl |
								   UC_CATEGORY_MASK_Zp) ||
	       uc_is_property_bidi_control(character);
}

/* How many bytes at the start are printable ASCII. */
static size_t plain_length(const uint8_t *bytes, size_t length)
{
	const uint64_t ones = UINT64_MAX / UINT8_MAX;
	size_t at = 0;
	for (uint64_t word; length - at >= sizeof(word); at += sizeof(word)) {
		memcpy(&word, bytes + at, sizeof(word));
		/* A top bit shows a byte below the space, or above the tilde. */
		if (((word - ones * ' ') | (word + ones) | word) & ones * 0x80)
			break;
	}
	while (at < length && bytes[at] >= ' ' && bytes[at] <= '~')
		at++;
	return at;
}

void write_escaped(FILE *stream, enum notation notation, const char *text, size_t length)
{
	const uint8_t *bytes = (const uint8_t *)text;
	size_t written = 0;
	for (size_t at = 0, size; (at += plain_length(bytes + at, length - at)) < length;
	     at += size) {
		/* A byte that is no part of UTF-8 is judged as Latin-1. */
		ucs4_t character = bytes[at];
		int decoded =
			character < 0x80 ? 1 : u8_mbtoucr(&character, bytes + at, length - at);
		size = decoded > 0 ? (size_t)decoded : 1;
		if (!is_unsafe(decoded > 0 ? character : bytes[at]))
			continue;
		fwrite(bytes + written, 1, at - written, stream);
		written = at + size;
		if (notation == NOTATION_JSON)
			fprintf(stream, "\\u%04x", (unsigned)character);
		for (size_t i = at; notation == NOTATION_BYTES && i < written; i++)
			fprintf(stream, "\\x%02x", bytes[i]);
	}
	fwrite_unlocked(bytes + written, 1, length - written, stream);
}
