/*
 * Holds the two liberties that dwfind takes with elfutils against its documented calls. For each
 * DIE of FILE: the handle from die_beside() is the one that libdw gives, and libdw reads it from
 * the very bytes that debug_sections.c put behind libelf. Prints the number of DIEs.
 */
#include "check/die_walk.h"
#include "dwarf/state.h"
#include "dwarf/unit_facts.h"
#include "target/target.h"

#include <stdio.h>

struct comparison {
	const struct unit *unit;
	Dwarf_Die root;
	bool is_split;
	size_t count;
};

static struct dwfind_error *compare(void *data, const struct walked_die *walked)
{
	struct comparison *comparison = data;
	Dwarf_Die made = die_beside(&comparison->root, walked->id), given;
	TRY(debuginfo_die(comparison->unit->info, walked->id, &given));
	if (memcmp(&made, &given, sizeof(made)) != 0 || dwarf_tag(&made) != (int)walked->tag)
		return error_new(DWFIND_ERROR_REFUSED, "libdw has another kind of handle");
	const uint8_t *own = comparison->unit->bytes.data + die_offset_in_unit(walked->id);
	if (!comparison->is_split && given.addr != own)
		return error_new(DWFIND_ERROR_REFUSED, "libdw reads other bytes");
	comparison->count++;
	return NULL;
}

static struct dwfind_error *compare_all(struct image *image, struct comparison *comparison)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	VECTOR_FOREACH(unit, &info->units) {
		const struct unit_facts *facts;
		TRY(unit_facts(unit, &facts));
		comparison->unit = unit;
		comparison->is_split = facts->dwo_name != NULL;
		TRY(unit_root_die(unit, &comparison->root));
		TRY(walk_dies(unit, compare, comparison));
	}
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	struct dwfind_context *context = NULL;
	struct dwfind_target *target = NULL;
	struct comparison comparison = {0};
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = dwfind_target_open(context, argv[1], &target);
	if (!error)
		error = compare_all(target_image(target, 0), &comparison);
	if (error)
		fprintf(stderr, "%s\n", dwfind_error_message(error));
	else
		printf("%zu\n", comparison.count);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return error != NULL;
}
