#include "points/query/lookalikes.h"

#include "base/text.h"
#include "find/file_units.h"
#include "find/lookup.h"
#include "target/go_program.h"

static struct dwfind_error *has_function(struct dwfind_target *target, const char *name, bool *has)
{
	*has = false;
	for (size_t i = 0; !*has && i < target_image_count(target); i++) {
		AUTO_LOOKUP struct lookup lookup = {0};
		if (image_is_go(target_image(target, i)))
			TRY(lookup_function(target_image(target, i), name, NULL, &lookup));
		*has = lookup.definitions.count > 0;
	}
	return NULL;
}

static struct dwfind_error *has_file(struct dwfind_target *target, const char *pattern, bool *has)
{
	AUTO_VECTOR unit_list units = {0};
	for (size_t i = 0; units.count == 0 && i < target_image_count(target); i++) {
		struct debuginfo *info;
		AUTO_ERROR struct dwfind_error *error =
			image_debuginfo(target_image(target, i), &info)
				?: units_listing_file(info, pattern, &units);
		TRY(take_if_fatal(&error));
	}
	*has = units.count > 0;
	return NULL;
}

struct dwfind_error *lookalike_is_function(struct dwfind_target *target, const char *word,
					   bool may_be_file, bool *is_function)
{
	bool is_file = false;
	*is_function = false;
	/* "go" is a keyword, so the commonest case needs no search. */
	if (!ends_with(word, ".go"))
		TRY(has_function(target, word, is_function));
	if (*is_function && may_be_file)
		TRY(has_file(target, word, &is_file));
	*is_function &= !is_file;
	return NULL;
}
