/* Parameters whose values are not known at their function's entry. */
#include "backends/tracefs/availability.h"
#include "base/key_sort.h"
#include "base/text.h"
#include "check/survey.h"
#include "dwarf/dies.h"
#include "functions/instance.h"

/* The parameters of one copy of a function. */
struct tally {
	struct dwfind_parameter_coverage *coverage;
	struct text lost; /* The names of those with no location. */
};

/* A parameter of an origin. */
struct declared {
	die_id id;
	const char *name;
	struct declared *next;
};

struct census {
	struct inspection *inspection;
	Dwarf_Die root;
	parameter_list listed; /* By function. */
	size_t next_listed;
	struct map
		declared; /* By an origin's address: the head of its list, which is no parameter. */
	struct map listers; /* By the id of an origin's parameter: the last copy that listed it. */
	struct arena arena;
};

static void census_release(struct census *census)
{
	vector_release(&census->listed);
	map_release(&census->declared);
	map_release(&census->listers);
	arena_release(&census->arena);
}

static void count_lost(struct tally *tally, const char *name)
{
	if (!name)
		return; /* Nobody can ask for it. */
	text_append(&tally->lost, tally->lost.bytes.count > 0 ? ", " : "");
	text_append(&tally->lost, name);
	tally->coverage->total++;
}

static void count_parameter(struct tally *tally, Dwarf_Die *parameter,
			    enum availability availability)
{
	if (availability == AVAILABLE_NOWHERE) {
		count_lost(tally, dwarf_diename(parameter));
		return;
	}
	tally->coverage->total++;
	tally->coverage->located++;
	tally->coverage->fetchable += availability == AVAILABLE_TO_PROBE;
}

/* Many copies share an origin, and libdw is slow to walk it. */
static struct dwfind_error *parameters_of(struct census *census, Dwarf_Die *origin,
					  struct declared **head)
{
	*head = map_get(&census->declared, (uintptr_t)origin->addr);
	if (*head)
		return NULL;
	struct declared *last;
	TRY_ALLOC(*head = last = ARENA_NEW(&census->arena, struct declared, 1));
	for (Dwarf_Die parameter = {0}; next_parameter(origin, &parameter); last = last->next) {
		TRY_ALLOC(last->next = ARENA_NEW(&census->arena, struct declared, 1));
		last->next->id = debuginfo_die_id(census->inspection->contents->unit, &parameter);
		last->next->name = dwarf_diename(&parameter);
	}
	return map_put(&census->declared, (uintptr_t)origin->addr, *head);
}

/* A copy may leave out a parameter of its origin altogether. */
static struct dwfind_error *count_unlisted(struct census *census,
					   const struct function_die *function, struct tally *tally)
{
	Dwarf_Die copy = die_beside(&census->root, function->id), origin;
	if (function->link == NO_DIE || !die_origin(&copy, &origin))
		return NULL;
	struct declared *head;
	TRY(parameters_of(census, &origin, &head));
	for (const struct declared *parameter = head; (parameter = parameter->next);)
		if (map_get(&census->listers, parameter->id) != function)
			count_lost(tally, parameter->name);
	return NULL;
}

static struct dwfind_error *inspect_copy(struct census *census, const struct function_die *function,
					 struct tally *tally)
{
	struct inspection *inspection = census->inspection;
	const struct function_tree *tree = &inspection->contents->tree;
	struct instance instance;
	TRY(instance_of_die(inspection->symbols, (struct function_ref){tree, function}, NULL,
			    &instance));
	if (instance.kind == INSTANCE_CONTINUATION)
		return NULL;
	uint64_t entry = instance.entry;
	debuginfo_expect_die(inspection->info, function->id,
			     die_beside(&census->root, function->id));

	for (; census->next_listed < census->listed.count; census->next_listed++) {
		const struct listed_parameter *listed = &census->listed.items[census->next_listed];
		if (listed->function > function->id)
			break;
		if (listed->function < function->id)
			continue;
		Dwarf_Die parameter = die_beside(&census->root, listed->id);
		count_parameter(tally, &parameter,
				availability_at_entry(tree, function, entry, &parameter));
		if (listed->origin != NO_DIE)
			TRY(map_put(&census->listers, listed->origin, (void *)function));
	}
	TRY(count_unlisted(census, function, tally));
	if (tally->lost.bytes.count == 0)
		return NULL;
	return report_finding(
		inspection, code_subject(function->id, entry), "no location at the entry%s: %s",
		function->is_inlined ? " of an inlined copy" : "", text_string(&tally->lost));
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	struct listed_parameter listed = {die->function, die->id, walked_link(die, SLOT_ORIGIN)};
	return VECTOR_PUSH(&survey_of_unit(inspection, inspection->contents->unit)->listed, listed);
}

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	struct unit_survey *unit = survey_of_unit(inspection, inspection->contents->unit);
	CLEANUP(census_release)
	struct census census = {.inspection = inspection, .listed = unit->listed};
	unit->listed = (parameter_list){0};
	if (!image_arch(inspection->image))
		context_note(image_context(inspection->image),
			     "%s: parameters are not checked, since its machine is not supported",
			     image_path(inspection->image));
	if (!unit->is_readable || !image_arch(inspection->image))
		return NULL;
	TRY(unit_root_die(inspection->contents->unit, &census.root));
	TRY(VECTOR_SORT_BY_KEY(&census.listed, function));
	VECTOR_FOREACH(function, &inspection->contents->tree.functions) {
		if (function->range_count == 0)
			continue;
		struct tally tally = {
			.coverage = function->is_inlined ? &unit->inlined_parameters
							 : &unit->parameters,
		};
		struct dwfind_error *error = inspect_copy(&census, function, &tally);
		text_release(&tally.lost);
		TRY(error);
	}
	return NULL;
}

const struct rule parameter_without_location_rule = {
	.shown.code = "parameter-without-location",
	.shown.severity = DWFIND_SEVERITY_NOTE,
	.shown.summary = "parameters with no location at the entry",
	.shown.cost = "A probe at that entry cannot record them. Optimisation does this to unused "
		      "parameters, and often to those of inlined copies.",
	.measures_coverage = true,
	.die_attributes = WALKED_PARAMETER,
	.inspect_die = inspect_die,
	.inspect_unit = inspect_unit,
};
