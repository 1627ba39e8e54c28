/*
 * Reading untrusted bytes. A read past the end gives 0 and marks the cursor as failed for good,
 * so a parser checks once for each record.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* Empty where the part is not wholly inside. */
static inline struct bytes bytes_part(struct bytes bytes, uint64_t offset, uint64_t size)
{
	if (!bytes.data || offset > bytes.size || size > bytes.size - offset)
		return (struct bytes){0};
	return (struct bytes){bytes.data + offset, size};
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* What is left of `bytes` from `offset` on; empty past the end. */
static inline struct bytes bytes_from(struct bytes bytes, uint64_t offset)
{
	if (offset >= bytes.size)
		return (struct bytes){0};
	return (struct bytes){bytes.data + offset, bytes.size - offset};
}

struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool big_endian;
	bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes, bool big_endian)
{
	const uint8_t *start = bytes.data ? bytes.data : (const uint8_t *)"";
	return (struct cursor){start, start + bytes.size, big_endian, false};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return (size_t)(cursor->end - cursor->at);
}

static inline struct bytes cursor_rest(const struct cursor *cursor)
{
	return (struct bytes){cursor->at, cursor_left(cursor)};
}

static inline void cursor_fail(struct cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->failed = true;
}

/* Steps over `size` bytes and gives their start, or NULL. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
	if (__builtin_expect(size > cursor_left(cursor), 0)) {
		cursor_fail(cursor);
		return NULL;
	}
	cursor->at += size;
	return cursor->at - size;
}

/* Steps over `size` bytes and gives a cursor over just those. */
static inline struct cursor cursor_split(struct cursor *cursor, uint64_t size)
{
	struct cursor part = *cursor;
	if (cursor_take(cursor, size))
		part.end = cursor->at;
	else
		cursor_fail(&part);
	return part;
}

/* Steps over `size` bytes and gives them; none on failure. */
static inline struct bytes cursor_bytes(struct cursor *cursor, uint64_t size)
{
	struct cursor part = cursor_split(cursor, size);
	return cursor_rest(&part);
}

/* An unsigned number of up to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *cursor, unsigned size)
{
	uint64_t value = 0;
	if (size > sizeof(value))
		cursor_fail(cursor);
	const uint8_t *bytes = cursor_take(cursor, size);
	if (!bytes || size == 0 || size > sizeof(value))
		return 0;
	memcpy(&value, bytes, size);
	return cursor->big_endian ? be64toh(value) >> (64 - 8 * size) : le64toh(value);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	const uint8_t *byte = cursor_take(cursor, 1);
	return byte ? *byte : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_uint(cursor, 8);
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;
	do {
		byte = cursor_u8(cursor);
		if (shift < 64) {
			value |= (uint64_t)(byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);
	return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, 1))
		return *cursor->at++;
	return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
	return (int64_t)cursor_leb128(cursor, true);
}

/* A string with its terminator, or "" on failure. */
static inline const char *cursor_string(struct cursor *cursor)
{
	const uint8_t *terminator = memchr(cursor->at, 0, cursor_left(cursor));
	if (!terminator) {
		cursor_fail(cursor);
		return "";
	}
	const char *string = (const char *)cursor->at;
	cursor->at = terminator + 1;
	return string;
}

/* The string at an offset of a string table, or "". */
static inline const char *string_at(struct bytes table, uint64_t offset)
{
	struct cursor cursor = cursor_over(table, false);
	cursor_take(&cursor, offset);
	return cursor_string(&cursor);
}

#endif
