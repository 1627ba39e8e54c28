#include "find/names/name_paths.h"

#include "find/names/type_spelling.h"

#include <string.h>

static bool same_but_for_spaces(struct slice a, struct slice b)
{
	size_t i = 0;
	for (size_t j = 0;; i++, j++) {
		while (i < a.length && a.start[i] == ' ')
			i++;
		while (j < b.length && b.start[j] == ' ')
			j++;
		if (i == a.length || j == b.length || a.start[i] != b.start[j])
			return i == a.length && j == b.length;
	}
}

/* "#1}" of "{lambda(int)#1}"; absent where there is no number. */
static struct slice ordinal_of(struct slice name)
{
	const char *mark = memrchr(name.start, '#', name.length);
	return mark ? (struct slice){mark, name.length - (size_t)(mark - name.start)}
		    : (struct slice){0};
}

static bool is_closure(struct slice name)
{
	return slice_starts_with(name, "{lambda") || slice_starts_with(name, "{closure") ||
	       slice_is(name, "{{closure}}");
}

bool bases_match(struct slice typed, struct slice recorded)
{
	if (is_closure(typed) && is_closure(recorded))
		return ordinal_of(typed).length == 0 ||
		       same_but_for_spaces(ordinal_of(typed), ordinal_of(recorded));
	if (is_operator_name(typed) && is_operator_name(recorded))
		return types_match(typed, recorded);
	return same_but_for_spaces(typed, recorded);
}

/* The two sides of "<Type as Trait>" or "<impl Trait for Type>". `trait` may be absent. */
struct implementation {
	struct slice type;
	struct slice trait;
};

static bool cut_at(struct slice whole, const char *word, struct slice *before, struct slice *after)
{
	const char *end = whole.start + whole.length;
	for (const char *at = whole.start; at < end;
	     at = strchr("<([", *at) ? bracket_end(at, end) : at + 1) {
		if (slice_starts_with((struct slice){at, (size_t)(end - at)}, word)) {
			*before = (struct slice){whole.start, (size_t)(at - whole.start)};
			*after = (struct slice){at + strlen(word),
						(size_t)(end - at) - strlen(word)};
			return true;
		}
	}
	return false;
}

static bool read_implementation(struct slice base, struct implementation *implementation)
{
	if (base.length < strlen("<T>") || base.start[0] != '<')
		return false;
	struct slice inside = {base.start + 1, base.length - strlen("<>")};
	*implementation = (struct implementation){.type = inside};
	struct slice nothing;
	if (slice_starts_with(inside, "impl ") &&
	    cut_at(inside, "impl ", &nothing, &implementation->type))
		cut_at(implementation->type, " for ", &implementation->trait,
		       &implementation->type);
	else
		cut_at(inside, " as ", &implementation->type, &implementation->trait);
	return true;
}

static bool part_matches(const struct name_part *typed, const struct name_part *recorded)
{
	return bases_match(typed->base, recorded->base) &&
	       (typed->arguments.length == 0 || types_match(typed->arguments, recorded->arguments));
}

/* Whether `count` typed parts match the last parts of a plain path. */
static bool tail_matches(const struct name_part *typed, size_t count, struct slice path)
{
	if (path.length == 0)
		return false;
	struct name_parts recorded;
	name_split(path, &recorded);
	if (count > recorded.count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!part_matches(&typed[i], &recorded.items[recorded.count - count + i]))
			return false;
	return true;
}

static bool side_matches(struct slice typed, struct slice recorded)
{
	if (typed.length == 0)
		return true;
	struct name_parts parts;
	name_split(typed, &parts);
	return tail_matches(parts.items, parts.count, recorded);
}

static bool may_be_left_out(struct slice base)
{
	return slice_is(base, "(anonymous namespace)") || slice_is(base, "__cxx11") ||
	       slice_is(base, "__1") || slice_starts_with(base, "{impl#");
}

bool path_means(const struct name_parts *typed, const char *recorded_name)
{
	struct name_parts recorded;
	name_split(slice_of(recorded_name), &recorded);
	size_t left = typed->count;
	size_t next = recorded.count;
	for (; left > 0 && next > 0; next--) {
		const struct name_part *want = &typed->items[left - 1];
		const struct name_part *have = &recorded.items[next - 1];
		struct implementation wanted;
		struct implementation had;
		if (!read_implementation(have->base, &had)) {
			if (part_matches(want, have))
				left--;
			else if (!may_be_left_out(have->base))
				return false;
		} else if (!read_implementation(want->base, &wanted)) {
			return tail_matches(typed->items, left, had.type) ||
			       tail_matches(typed->items, left, had.trait);
		} else if (side_matches(wanted.type, had.type) &&
			   side_matches(wanted.trait, had.trait)) {
			left--;
		} else {
			return false;
		}
	}
	while (next > 0 && may_be_left_out(recorded.items[next - 1].base))
		next--;
	return left == 0 && (!typed->is_absolute || next == 0);
}
