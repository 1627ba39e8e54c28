#include "check/check_image.h"

#include "base/parallel.h"
#include "check/coverage.h"
#include "check/survey.h"
#include "find/index_builder.h"

#include <stdatomic.h>

struct image_check {
	const struct rule_set *rules;
	struct inspection common; /* What is the same for every rule and unit. */
	struct report *report;
	struct index_builder *builder;
	bool shows_progress;
	atomic_size_t units_done;
};

/* An inspection for each rule that is to run. */
struct inspections {
	struct inspection items[MAX_RULES];
	size_t count;
};

struct unit_check {
	struct inspections inspections;
	struct inspection *die_inspections[MAX_RULES + 1]; /* Those with inspect_die, then NULL. */
	struct unit_survey *survey;
};

static void prepare(const struct image_check *check, const struct unit_contents *contents,
		    struct inspections *inspections)
{
	inspections->count = 0;
	VECTOR_FOREACH(chosen, check->rules) {
		struct inspection *inspection = &inspections->items[inspections->count++];
		*inspection = check->common;
		inspection->rule = chosen->rule;
		inspection->contents = contents;
		if (chosen->is_reported)
			inspection->findings = &check->report->by_worker[parallel_worker()];
	}
}

static struct dwfind_error *inspect_die(void *data, const struct walked_die *die)
{
	struct unit_check *check = data;
	for (struct inspection **at = check->die_inspections; *at; at++) {
		if ((*at)->rule->die_attributes & die->present)
			TRY((*at)->rule->inspect_die(*at, die));
	}
	return NULL;
}

static struct dwfind_error *inspect_dies(const struct unit_contents *contents,
					 struct unit_check *check)
{
	struct inspection **end = check->die_inspections;
	VECTOR_FOREACH(inspection, &check->inspections) {
		if (inspection->rule->inspect_die)
			*end++ = inspection;
	}
	return survey_dies(contents->unit, contents->file_limit, check->survey, inspect_die, check);
}

static struct dwfind_error *check_unit(void *data, size_t index)
{
	struct image_check *image = data;
	struct unit_span units = debuginfo_units(image->common.info);
	AUTO_UNIT_CONTENTS struct unit_contents contents = {0};
	TRY(unit_contents_read(&units.items[index], &contents));

	if (!contents.die_damage)
		TRY(index_builder_add(image->builder, &contents.tree));

	struct unit_check check = {.survey = &image->common.survey->units[index]};
	prepare(image, &contents, &check.inspections);
	if (!contents.die_damage)
		contents.die_damage =
			unit_unsupported(contents.unit) ?: inspect_dies(&contents, &check);
	TRY(take_if_fatal(&contents.die_damage));
	check.survey->facts = contents.facts;
	check.survey->is_readable = !contents.die_damage;
	TRY(survey_add_functions(image->common.survey, &contents, image->common.symbols));
	VECTOR_FOREACH(inspection, &check.inspections) {
		if (inspection->rule->inspect_unit)
			TRY(inspection->rule->inspect_unit(inspection));
	}

	if (image->shows_progress)
		context_progress(image_context(image->common.image), "checking units",
				 atomic_fetch_add(&image->units_done, 1) + 1, units.count);
	return NULL;
}

/* An image with no DWARF is no failure: a rule reports it. */
static struct dwfind_error *open_debuginfo(struct image *image, struct debuginfo **info)
{
	const struct debug_file *file;
	AUTO_ERROR struct dwfind_error *error =
		image_debug_file(image, DEBUG_FUNCTIONS | DEBUG_LOCATIONS | DEBUG_ARANGES, &file);
	if (!error)
		error = image_debuginfo(image, info);
	if (error && dwfind_error_code(error) == DWFIND_ERROR_MISSING_FILE) {
		*info = NULL;
		return NULL;
	}
	return TAKE(error);
}

struct dwfind_error *check_image(struct image *image, const struct rule_set *rules,
				 bool shows_progress, struct report *report)
{
	AUTO_SURVEY struct survey survey = {0};
	struct image_check check = {
		.rules = rules,
		.common = {.image = image, .survey = &survey},
		.report = report,
		.shows_progress = shows_progress,
	};
	TRY(report_start(report, image));
	TRY(open_debuginfo(image, &check.common.info));
	TRY(image_symbols(image, &check.common.symbols));
	TRY(survey_start(&survey,
			 check.common.info ? debuginfo_units(check.common.info).count : 0));

	AUTO_INDEX_BUILDER struct index_builder *builder = NULL;
	if (check.common.info && shows_progress)
		TRY(index_builder_start(check.common.info, &builder));
	check.builder = builder;
	struct dwfind_error *error =
		parallel_for(report->workers, survey.unit_count, check_unit, &check);
	if (shows_progress)
		context_progress(image_context(image), NULL, 0, 0);
	TRY(error);
	TRY(index_builder_finish(builder));
	TRY(survey_finish(&survey));

	struct inspections inspections;
	prepare(&check, NULL, &inspections);
	VECTOR_FOREACH(inspection, &inspections) {
		if (inspection->rule->inspect_image)
			TRY(context_tolerate(image_context(image),
					     inspection->rule->inspect_image(inspection)));
	}
	measure_coverage(&survey, check.common.symbols, report);
	return report_finish(report);
}
