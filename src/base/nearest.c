#include "base/nearest.h"

#include <ctype.h>

enum {
	MOST_MISTAKES = 3,
	LETTERS_PER_MISTAKE = 5,
	SHORTEST_PART = 4,
	SUGGESTIONS = 5,
};

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps, ignoring case. It gives up past `limit`. */
static size_t edit_distance(const char *a, const char *b, size_t b_length, size_t limit)
{
	size_t rows[3][LONGEST_NEAR_NAME + 1];
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	size_t i = 0;
	while (a[i++]) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];
		size_t best = row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			bool differs = tolower((unsigned char)a[i - 1]) !=
				       tolower((unsigned char)b[j - 1]);
			row[j] = least(above[j - 1] + differs, least(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
			best = least(best, row[j]);
		}
		if (best > limit)
			return best;
	}
	return rows[(i - 1) % 3][b_length];
}

/* Letters of either case share a bit, as may other characters. */
static uint32_t characters_of(const char *text)
{
	uint32_t set = 0;
	while (*text)
		set |= UINT32_C(1) << (uint8_t)*text++ % ('a' - 'A');
	return set;
}

/* Each character that only one of the two has takes a mistake of its own. */
static bool may_be_near(const char *a, const char *b, size_t limit)
{
	uint32_t in_a = characters_of(a), in_b = characters_of(b);
	return (size_t)__builtin_popcount(in_a & ~in_b) <= limit &&
	       (size_t)__builtin_popcount(in_b & ~in_a) <= limit;
}

size_t nearest_distance(const char *typed, const char *name)
{
	size_t typed_length = strlen(typed);
	size_t length = strlen(name);
	size_t limit = least(MOST_MISTAKES, 1 + typed_length / LETTERS_PER_MISTAKE);
	if (length <= LONGEST_NEAR_NAME && length <= typed_length + limit &&
	    typed_length <= length + limit && may_be_near(typed, name, limit)) {
		size_t distance = edit_distance(typed, name, length, limit);
		if (distance <= limit)
			return distance;
	}
	if (length <= LONGEST_NEAR_NAME && typed_length >= SHORTEST_PART && strstr(name, typed))
		return length - typed_length;
	return NOT_NEAR;
}

struct dwfind_error *nearest_offer(near_name_list *near, const char *typed, const char *name)
{
	struct near_name offer = {name, nearest_distance(typed, name)};
	return offer.distance == NOT_NEAR ? NULL : VECTOR_PUSH(near, offer);
}

static int by_distance(const void *left, const void *right)
{
	const struct near_name *a = left;
	const struct near_name *b = right;
	return a->distance != b->distance ? ORDER(a->distance, b->distance)
					  : strcmp(a->name, b->name);
}

struct dwfind_error *nearest_suggest(near_name_list *near, struct dwfind_error *error)
{
	if (near->count == 0)
		return error;
	VECTOR_SORT(near, by_distance);
	VECTOR_UNIQUE(near, by_distance);
	AUTO_TEXT struct text names = {0};
	for (size_t i = 0; i < least(near->count, SUGGESTIONS); i++)
		text_printf(&names, "%s%s", i > 0 ? ", " : "", near->items[i].name);
	return error_add_line(error, "The nearest name%s: %s", near->count == 1 ? " is" : "s are",
			      text_string(&names));
}
