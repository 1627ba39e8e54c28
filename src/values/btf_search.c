#include "values/btf_search.h"

#include "types/btf_types.h"

/* Deduplication leaves twins where two units saw different declarations behind a pointer. */
static bool have_same_layout(const struct type *a, const struct type *b)
{
	struct member left = {0}, right = {0};
	struct type a_target = type_target(a), b_target = type_target(b);
	if (a->kind != b->kind || a->size != b->size || a->is_signed != b->is_signed ||
	    strcmp(type_tag(&a_target), type_tag(&b_target)) != 0)
		return false;
	while (type_next_member(a, &left))
		if (!type_next_member(b, &right) || left.bit_offset != right.bit_offset ||
		    compare_strings(left.name, right.name) != 0)
			return false;
	return !type_next_member(b, &right);
}

/* Higher is better, and 0 is no match. A typedef comes before a tag of its name. */
static unsigned rank_of(const struct btf_file *file, uint32_t id, enum type_keyword keyword,
			const char *name)
{
	const struct btf_type *type = btf_file_type(file, id);
	bool is_record = btf_is_composite(type) || btf_is_fwd(type);
	bool is_plain = btf_is_typedef(type) || btf_is_int(type) || btf_is_float(type);
	bool fits = keyword == KEYWORD_RECORD ? is_record
		    : keyword == KEYWORD_ENUM ? btf_is_any_enum(type)
					      : is_record || is_plain || btf_is_any_enum(type);
	if (!fits || compare_strings(btf_file_name(file, type->name_off), name) != 0)
		return 0;
	if (type_from_btf(file, id).is_declaration)
		return 1;
	return 2 + is_plain + 2 * (id >= file->first_own);
}

struct found_type btf_find_type(const struct btf_file *file, enum type_keyword keyword,
				const char *name)
{
	struct found_type found = {0};
	unsigned best = 0;
	for (uint32_t id = 1, end = btf_file_end(file); id < end; id++) {
		unsigned rank = rank_of(file, id, keyword, name);
		if (rank == 0 || rank < best)
			continue;
		struct type type = type_from_btf(file, id);
		if (rank > best)
			found = (struct found_type){.type = type, .exists = true};
		else if (!type.is_declaration)
			found.is_ambiguous |= !have_same_layout(&found.type, &type);
		best = rank;
	}
	return found;
}

void btf_complete(struct type *record)
{
	if (!record->is_declaration || !type_btf(record))
		return;
	struct found_type found = btf_find_type(type_btf(record), KEYWORD_RECORD, type_tag(record));
	if (found.exists && !found.is_ambiguous && !found.type.is_declaration)
		*record = found.type;
}
