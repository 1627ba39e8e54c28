#include "find/names/go_names.h"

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

/* Go's DWARF names a generic by its shapes, which no source spells, so they are not compared. */
static bool same_but_for_arguments(const char *typed, const char *recorded, const char *end)
{
	const char *typed_end = typed + strlen(typed);
	for (;; typed++, recorded++) {
		typed = past_arguments(typed, typed_end);
		recorded = past_arguments(recorded, end);
		if (*typed != *recorded || !*typed)
			return *typed == *recorded;
	}
}

bool go_name_means(const char *typed, const char *recorded)
{
	const char *end = recorded + strlen(recorded);
	for (const char *at = recorded; *(at = past_arguments(at, end)); at++)
		if ((at == recorded || at[-1] == '/' || at[-1] == '.') &&
		    same_but_for_arguments(typed, at, end))
			return true;
	return false;
}

void go_append_without_arguments(struct text *text, const char *name)
{
	const char *end = name + strlen(name);
	for (const char *at = name; *(at = past_arguments(at, end)); at++)
		text_append_bytes(text, at, 1);
}
