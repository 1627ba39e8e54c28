/*
 * plain_walk FILE: holds the fast paths against a plain libdw walk, for every function name.
 * It prints each difference, then the counts of what it compared.
 */
#include "dwarf/function_tree.h"
#include "find/lookup.h"
#include "find/scan.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>

struct seen {
	const char *name;
	die_id id;
	bool has_code;
};

struct walk {
	struct debuginfo *info;
	const struct function_tree *tree;
	size_t next; /* The tree's index of the DIE that libdw should meet next. */
	VECTOR(struct seen) seen;
	size_t differences;
};

static void differ(struct walk *walk, die_id id, const char *what)
{
	printf("DIE 0x%" PRIx64 ": %s\n", debuginfo_die_offset(walk->info, id), what);
	walk->differences++;
}

static bool same_ranges(const struct walk *walk, Dwarf_Die *die, const struct function_die *fast)
{
	struct range_span ranges = function_ranges(walk->tree, fast);
	size_t count = 0;
	Dwarf_Addr base;
	Dwarf_Addr low;
	Dwarf_Addr high;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;) {
		if (count < ranges.count && ranges.items[count].low == low &&
		    ranges.items[count].high == high)
			count++;
		else if (low < high && image_is_code(debuginfo_image(walk->info), low))
			return false;
	}
	return count == ranges.count;
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;
	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value);
	return value;
}

static struct dwfind_error *compare_function(struct walk *walk, Dwarf_Die *die)
{
	die_id id = debuginfo_die_id(walk->tree->unit, die);
	const struct function_die *fast = function_tree_find(walk->tree, id);
	if (!fast) {
		differ(walk, id, "the tree lacks it");
		return NULL;
	}
	walk->next++;
	struct identity identity;
	TRY(function_identify(walk->tree, fast, &identity));
	const char *name = dwarf_diename(die);
	if ((name == NULL) != (identity.name == NULL) || (name && strcmp(name, identity.name) != 0))
		differ(walk, id, "the name differs");
	/* A member with no line of its own takes that of its class. */
	uint64_t decl_line = number_of(die, DW_AT_decl_line);
	if ((decl_line != 0 && identity.decl_line != decl_line) ||
	    fast->call_line != number_of(die, DW_AT_call_line))
		differ(walk, id, "a line differs");
	bool is_in_dropped_code =
		fast->is_inlined && function_outermost(walk->tree, fast)->is_discarded;
	if (!is_in_dropped_code && !same_ranges(walk, die, fast))
		differ(walk, id, "the ranges differ");
	return name ? VECTOR_PUSH(&walk->seen, (struct seen){name, id, fast->range_count > 0})
		    : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct dwfind_error *walk_children(struct walk *walk, Dwarf_Die *parent)
{
	Dwarf_Die die;
	for (int status = dwarf_child(parent, &die); status == 0;
	     status = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_subprogram ||
		    dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			TRY(compare_function(walk, &die));
		TRY(walk_children(walk, &die));
	}
	return NULL;
}

static int by_name(const void *left, const void *right)
{
	const struct seen *a = left;
	const struct seen *b = right;
	int order = strcmp(a->name, b->name);
	return order != 0 ? order : ORDER(a->id, b->id);
}

static struct dwfind_error *compare_lookup(struct walk *walk, const struct seen *first,
					   const struct seen *end)
{
	AUTO_LOOKUP struct lookup lookup;
	TRY(lookup_function(debuginfo_image(walk->info), first->name, NULL, &lookup));
	const struct candidate *found = lookup.candidates.items;
	size_t count = lookup.candidates.count;
	for (const struct seen *seen = first; seen < end; seen++) {
		size_t index = PARTITION_POINT(i, count, found[i].die->id < seen->id);
		if (index == count || found[index].die->id != seen->id ||
		    (seen->has_code && found[index].verdict != VERDICT_INSTANCE))
			differ(walk, seen->id, seen->name);
	}
	return NULL;
}

static struct dwfind_error *compare(struct image *image, size_t stride, struct walk *walk)
{
	TRY(image_debuginfo(image, &walk->info));
	struct unit_span units = debuginfo_units(walk->info);
	VECTOR_FOREACH(unit, &units) {
		if (unit->type == DW_UT_type)
			continue;
		Dwarf_Die root;
		TRY(unit_root_die(unit, &root));
		TRY(unit_functions(unit, &walk->tree));
		walk->next = 0;
		TRY(walk_children(walk, &root));
		if (walk->next != walk->tree->functions.count + walk->tree->idle.count)
			differ(walk, die_id_in(unit, unit->header_size),
			       "the count of functions differs");
	}
	VECTOR_SORT(&walk->seen, by_name);
	size_t names = 0;
	const struct seen *all = walk->seen.items;
	for (size_t first = 0, end = 0; first < walk->seen.count; first = end) {
		while (end < walk->seen.count && strcmp(all[first].name, all[end].name) == 0)
			end++;
		if (names++ % stride == 0)
			TRY(compare_lookup(walk, all + first, all + end));
	}
	printf("%zu DIEs, %zu names, %zu differences\n", walk->seen.count,
	       (names + stride - 1) / stride, walk->differences);
	return NULL;
}

/* A second argument N looks up only every Nth name, for a file as big as a kernel. */
int main(int argc, char **argv)
{
	struct dwfind_context *context = NULL;
	struct image *image = NULL;
	struct walk walk = {0};
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = image_open(context, argv[1], &image);
	if (!error)
		error = compare(image, argc > 2 ? strtoul(argv[2], NULL, 10) : 1, &walk);
	if (error)
		puts(dwfind_error_message(error));
	vector_release(&walk.seen);
	image_close(image);
	dwfind_context_free(context);
	return error || walk.differences > 0;
}
