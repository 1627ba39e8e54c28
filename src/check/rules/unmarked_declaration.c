/* A prototype with no DW_AT_declaration. prototypes.h says what one looks like. */
#include "base/text.h"
#include "check/survey.h"

static const char *producer_of(const struct inspection *inspection, die_id die)
{
	const char *producer = survey_of_die(inspection, die)->facts.producer;
	return producer ? producer : "";
}

static bool is_suspect(const struct survey *survey, const struct codeless_function *function)
{
	return function->likeness != UNLIKE_PROTOTYPE && !survey_is_origin(survey, function->die);
}

/* Evidence beyond doubt, for one DIE, that its compiler leaves the flag off. */
static bool convicts_producer(const struct survey *survey, const struct codeless_function *function)
{
	if (function->likeness == LIKE_PROTOTYPE || function->is_c_function_in_cxx)
		return true;
	const struct code_piece *definition =
		map_get_string(&survey->pieces_by_name, symbol_name_of(&function->identity));
	/* An inline function that this unit dropped is defined in the same place for all. */
	return definition && definition->identity.decl_line != function->identity.decl_line;
}

static struct dwfind_error *accuse(struct inspection *inspection,
				   const struct codeless_function *function)
{
	const struct code_piece *definition = map_get_string(&inspection->survey->pieces_by_name,
							     symbol_name_of(&function->identity));
	AUTO_TEXT struct text message = {0};
	text_append(&message, "the prototype lacks DW_AT_declaration");
	if (producer_may_be_gcc(survey_of_die(inspection, function->die)->facts.producer))
		text_append(&message, " (GCC bug 97060)");
	if (definition && definition->identity.file)
		text_printf(&message, "; the definition is at %s:%u",
			    definition->identity.file->path, definition->identity.decl_line);
	return report_finding(inspection, (struct subject){.die = function->die}, "%s",
			      text_string(&message));
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct survey *survey = inspection->survey;
	AUTO_MAP struct map convicted = {0};
	VECTOR_FOREACH(function, &survey->codeless) {
		if (is_suspect(survey, function) && convicts_producer(survey, function))
			TRY(map_put_string(&convicted, producer_of(inspection, function->die),
					   function));
	}
	VECTOR_FOREACH(function, &survey->codeless) {
		if (!is_suspect(survey, function))
			continue;
		if (function->may_be_cxx_inline
			    ? convicts_producer(survey, function)
			    : map_get_string(&convicted, producer_of(inspection, function->die)) !=
				      NULL)
			TRY(accuse(inspection, function));
	}
	return NULL;
}

const struct rule unmarked_declaration_rule = {
	.shown.code = "unmarked-declaration",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a prototype without DW_AT_declaration",
	.shown.cost = "Tools that trust the flag take the prototype for the definition, and find "
		      "no code. This is GCC bug 97060: rebuild with a compiler that has the fix.",
	.inspect_image = inspect_image,
};
