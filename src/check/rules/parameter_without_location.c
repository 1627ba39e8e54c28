/* Parameters whose values are not known at their function's entry. */
#include "backends/tracefs/availability.h"
#include "base/text.h"
#include "check/survey.h"
#include "dwarf/dies.h"
#include "functions/instance.h"

/* The parameters of one copy of a function. */
struct tally {
	struct dwfind_parameter_coverage *coverage;
	struct text lost; /* The names of those with no location. */
};

static void count_parameter(struct tally *tally, Dwarf_Die *parameter,
			    enum availability availability)
{
	if (availability == AVAILABLE_NOWHERE) {
		const char *name = dwarf_diename(parameter);
		if (!name)
			return; /* Nobody can ask for it. */
		text_append(&tally->lost, tally->lost.bytes.count > 0 ? ", " : "");
		text_append(&tally->lost, name);
	}
	tally->coverage->total++;
	tally->coverage->located += availability != AVAILABLE_NOWHERE;
	tally->coverage->fetchable += availability == AVAILABLE_TO_PROBE;
}

/* A copy may leave out a parameter of its origin altogether. */
static void count_unlisted(struct tally *tally, const struct map *listed, Dwarf_Die *copy)
{
	Dwarf_Die origin;
	if (!die_origin(copy, &origin))
		return;
	for (Dwarf_Die parameter = {0}; next_parameter(&origin, &parameter);) {
		if (!map_get(listed, (uintptr_t)parameter.addr))
			count_parameter(tally, &parameter, AVAILABLE_NOWHERE);
	}
}

static struct dwfind_error *inspect_copy(struct inspection *inspection,
					 const struct function_die *function, Dwarf_Die copy,
					 struct tally *tally)
{
	const struct function_tree *tree = &inspection->contents->tree;
	struct instance instance;
	TRY(instance_of_die(inspection->symbols, (struct function_ref){tree, function}, NULL,
			    &instance));
	if (instance.kind == INSTANCE_CONTINUATION)
		return NULL;
	uint64_t entry = instance.entry;

	AUTO_MAP struct map listed = {0};
	for (Dwarf_Die parameter = {0}; next_parameter(&copy, &parameter);) {
		count_parameter(tally, &parameter,
				availability_at_entry(tree, function, entry, &parameter));
		Dwarf_Die origin;
		if (die_origin(&parameter, &origin))
			TRY(map_put(&listed, (uintptr_t)origin.addr, parameter.addr));
	}
	count_unlisted(tally, &listed, &copy);
	if (tally->lost.bytes.count == 0)
		return NULL;
	return report_finding(
		inspection, code_subject(function->id, entry), "no location at the entry%s: %s",
		function->is_inlined ? " of an inlined copy" : "", text_string(&tally->lost));
}

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	struct unit_survey *unit = survey_of_unit(inspection, inspection->contents->unit);
	if (!image_arch(inspection->image))
		context_note(image_context(inspection->image),
			     "%s: parameters are not checked, since its machine is not supported",
			     image_path(inspection->image));
	if (!unit->is_readable || !image_arch(inspection->image))
		return NULL;
	Dwarf_Die root;
	TRY(unit_root_die(inspection->contents->unit, &root));
	VECTOR_FOREACH(function, &inspection->contents->tree.functions) {
		if (function->range_count == 0)
			continue;
		struct tally tally = {
			.coverage = function->is_inlined ? &unit->inlined_parameters
							 : &unit->parameters,
		};
		struct dwfind_error *error =
			inspect_copy(inspection, function, die_beside(&root, function->id), &tally);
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
	.inspect_unit = inspect_unit,
};
