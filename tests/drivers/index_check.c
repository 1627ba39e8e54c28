/*
 * index_check FILE STEP: the index must give the unit of every function for its name and its link.
 * For each STEPth name, it must also give all that the scan finds a matching function in.
 */
#include "base/symbol_spelling.h"
#include "find/index_builder.h"
#include "find/name_index.h"
#include "find/names/names.h"
#include "target/target.h"

#include <stdio.h>

struct tally {
	struct debuginfo *info;
	size_t step;
	struct map seen;
	size_t names, scans, links, units_chosen;
};

static bool lists(const unit_list *units, const struct unit *unit)
{
	size_t at = PARTITION_POINT(i, units->count, units->items[i] < unit);
	return at < units->count && units->items[at] == unit;
}

static struct dwfind_error *lost(const char *name, const struct unit *unit)
{
	return error_new(DWFIND_ERROR_NOT_FOUND, "'%s' loses unit %u", name, unit->index);
}

static struct dwfind_error *refuse_matches(const struct name_pattern *pattern,
					   const struct unit *unit)
{
	const struct function_tree *tree;
	TRY(unit_functions(unit, &tree));
	VECTOR_FOREACH(die, &tree->functions) {
		struct function_ref ref = {tree, die};
		struct identity identity;
		bool matches = name_may_match(pattern, ref);
		TRY(function_identify(tree, die, &identity));
		if (matches)
			TRY(name_matches(pattern, ref, &identity, &matches));
		if (matches)
			return lost(pattern->text, unit);
	}
	return NULL;
}

static struct dwfind_error *check_name(struct tally *tally, const struct unit *unit,
				       const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	struct name_pattern pattern;
	if (!name || is_mangled(name))
		return NULL;
	TRY(name_pattern_parse(name, &arena, &pattern));
	if (!pattern.stem)
		return NULL;
	AUTO_VECTOR unit_list indexed = {0}, scanned = {0};
	TRY(units_naming(tally->info, pattern.stem, &indexed));
	if (!lists(&indexed, unit))
		return lost(name, unit);
	if (map_get_string(&tally->seen, name))
		return NULL;
	TRY(map_put_string(&tally->seen, name, tally));
	tally->units_chosen += indexed.count;
	if (tally->names++ % tally->step != 0)
		return NULL;
	tally->scans++;
	TRY(units_mentioning(tally->info, pattern.stem, &scanned));
	VECTOR_FOREACH(other, &scanned)
		if (!lists(&indexed, *other))
			TRY(refuse_matches(&pattern, *other));
	return NULL;
}

static struct dwfind_error *check_link(struct tally *tally, const struct unit *unit, die_id link)
{
	if (link == NO_DIE || debuginfo_unit_of(tally->info, link) == unit)
		return NULL;
	AUTO_VECTOR unit_list units = {0};
	tally->links++;
	TRY(units_linking_to(tally->info, &(die_id_list){&link, 1, 0}, &units));
	return lists(&units, unit) ? NULL : lost("a link", unit);
}

static struct dwfind_error *check_file(struct dwfind_context *context, const char *path,
				       struct tally *tally)
{
	struct dwfind_target *target;
	TRY(dwfind_target_open(context, path, &target));
	TRY(image_debuginfo(target_image(target, 0), &tally->info));
	TRY(index_build(tally->info));
	struct unit_span units = debuginfo_units(tally->info);
	VECTOR_FOREACH(unit, &units) {
		CLEANUP(function_tree_release) struct function_tree tree = {0};
		TRY(function_tree_read(unit, &tree));
		VECTOR_FOREACH(die, &tree.functions) {
			TRY(check_name(tally, unit, die->name));
			TRY(check_name(tally, unit, die->linkage_name));
			TRY(check_link(tally, unit, die->link));
		}
	}
	printf("{\"units\": %zu, \"names\": %zu, \"scans\": %zu, \"links\": %zu, \"chosen\": "
	       "%zu}\n",
	       units.count, tally->names, tally->scans, tally->links, tally->units_chosen);
	map_release(&tally->seen);
	dwfind_target_close(target);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	struct dwfind_context *context = NULL;
	struct tally tally = {.step = strtoul(argv[2], NULL, 10) ?: 1};
	AUTO_ERROR struct dwfind_error *error =
		dwfind_context_new(&context) ?: check_file(context, argv[1], &tally);
	if (error)
		fprintf(stderr, "%s\n", dwfind_error_message(error));
	dwfind_context_free(context);
	return error ? 1 : 0;
}
