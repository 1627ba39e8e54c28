#include "find/names/go_names.h"

#include "base/nearest.h"
#include "base/text.h"

#include <sys/param.h>

bool is_go_name(const char *name)
{
	size_t dot = strcspn(name, ".<(:");
	return name[dot] == '.' || (name[dot] == '(' && name[dot + 1] == '*' && dot == 0);
}

/* The next character that is in no list of generic arguments. */
static const char *past_arguments(const char *at, const char *end)
{
	while (*at == '[')
		at = bracket_end(at, end);
	return at;
}

bool go_name_has_wildcards(const char *name)
{
	const char *end = name + strlen(name);
	for (const char *at = name; *(at = past_arguments(at, end)); at++)
		if (*at == '?' || *at == '\\' || (*at == '*' && (at == name || at[-1] != '(')))
			return true;
	return false;
}

struct slice go_last_name(const char *name)
{
	const char *end = name + strlen(name);
	const char *last = name;
	for (const char *at = name; *(at = past_arguments(at, end)); at++)
		if (*at == '.')
			last = at + 1;
	return (struct slice){last, strcspn(last, "[")};
}

/* Go's DWARF names a generic by its shapes. Types, which it does not record, are not compared. */
static bool arguments_match(struct slice typed, struct slice recorded)
{
	if (typed.length == 0 ||
	    !memmem(typed.start, typed.length, "go.shape.", strlen("go.shape.")))
		return true;
	return typed.length == recorded.length &&
	       memcmp(typed.start, recorded.start, typed.length) == 0;
}

static struct slice take_arguments(const char **at, const char *end)
{
	const char *start = *at;
	*at = past_arguments(start, end);
	return (struct slice){start, (size_t)(*at - start)};
}

/* The length of the "%2ev2" or "/v2" that ends an import path, and is no part of a package's name.
 */
static size_t version_length(const char *at)
{
	size_t length = starts_with(at, "%2ev") ? strlen("%2ev")
			: starts_with(at, "/v") ? strlen("/v")
						: 0;
	size_t digits = length ? strspn(at + length, DECIMAL_DIGITS) : 0;
	return digits && at[length + digits] == '.' ? length + digits : 0;
}

/* In the last element of an import path, Go writes a dot as %2e. */
static bool is_spelling_of(const char *typed, const char *recorded, const char *end)
{
	const char *typed_end = typed + strlen(typed);
	for (;; typed++, recorded++) {
		if (!arguments_match(take_arguments(&typed, typed_end),
				     take_arguments(&recorded, end)))
			return false;
		if (*typed == '.' && !(typed[1] == 'v' && isdigit((unsigned char)typed[2])))
			recorded += version_length(recorded);
		if (*typed == '.' && starts_with(recorded, "%2e"))
			recorded += strlen("2e");
		else if (*typed != *recorded || !*typed)
			return *typed == *recorded;
	}
}

bool go_name_means(const char *typed, const char *recorded)
{
	const char *end = recorded + strlen(recorded);
	for (const char *at = recorded; *(at = past_arguments(at, end)); at++)
		if ((at == recorded || at[-1] == '/' || at[-1] == '.') &&
		    is_spelling_of(typed, at, end))
			return true;
	return false;
}

size_t go_name_distance(const char *typed, const char *recorded)
{
	AUTO_TEXT struct text plain = {0};
	go_append_without_arguments(&plain, recorded);
	const char *name = text_string(&plain);
	size_t best = NOT_NEAR;
	for (const char *at = name; *at; at++)
		if (at == name || at[-1] == '/' || at[-1] == '.')
			best = MIN(best, nearest_distance(typed, at));
	return best;
}

void go_append_without_arguments(struct text *text, const char *name)
{
	const char *end = name + strlen(name);
	for (const char *at = name; *(at = past_arguments(at, end)); at++)
		text_append_bytes(text, at, 1);
}
