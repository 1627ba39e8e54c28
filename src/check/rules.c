#include "check/rules.h"

#include "base/options.h"

#include <fnmatch.h>
#include <string.h>

extern const struct rule unmarked_declaration_rule;
extern const struct rule broken_link_rule;
extern const struct rule inverted_range_rule;
extern const struct rule bad_file_index_rule;
extern const struct rule undecodable_unit_rule;
extern const struct rule undecodable_list_rule;
extern const struct rule undecodable_lines_rule;
extern const struct rule missing_debug_file_rule;
extern const struct rule code_without_address_rule;
extern const struct rule code_without_die_rule;
extern const struct rule instance_outside_parent_rule;
extern const struct rule entry_outside_function_rule;
extern const struct rule symbol_mismatch_rule;
extern const struct rule discarded_over_live_rule;
extern const struct rule no_cfi_rule;
extern const struct rule return_never_saved_rule;
extern const struct rule unsupported_unit_rule;
extern const struct rule folded_function_rule;
extern const struct rule parameter_without_location_rule;
extern const struct rule incomplete_aranges_rule;

static const struct rule *const RULES[] = {
	&unmarked_declaration_rule,
	&broken_link_rule,
	&inverted_range_rule,
	&bad_file_index_rule,
	&undecodable_unit_rule,
	&undecodable_list_rule,
	&undecodable_lines_rule,
	&missing_debug_file_rule,
	&code_without_address_rule,
	&code_without_die_rule,
	&instance_outside_parent_rule,
	&entry_outside_function_rule,
	&symbol_mismatch_rule,
	&discarded_over_live_rule,
	&no_cfi_rule,
	&return_never_saved_rule,
	&unsupported_unit_rule,
	&folded_function_rule,
	&parameter_without_location_rule,
	&incomplete_aranges_rule,
};

_Static_assert(COUNT_OF(RULES) <= MAX_RULES, "a rule_set must hold every rule");

const struct dwfind_rule *dwfind_check_rule(size_t index)
{
	return index < COUNT_OF(RULES) ? &RULES[index]->shown : NULL;
}

const char *dwfind_severity_name(enum dwfind_severity severity)
{
	if (severity == DWFIND_SEVERITY_ERROR)
		return "error";
	return severity == DWFIND_SEVERITY_WARNING ? "warning" : "note";
}

size_t rule_rank(const struct rule *rule)
{
	size_t rank = 0;
	while (rank < COUNT_OF(RULES) && RULES[rank] != rule)
		rank++;
	return rank;
}

static bool rule_matches(const struct dwfind_rule *rule, const char *pattern)
{
	return fnmatch(pattern, rule->code, 0) == 0 ||
	       strcmp(pattern, dwfind_severity_name(rule->severity)) == 0;
}

static struct dwfind_error *mark_listed(const char *list, bool value, bool *wanted)
{
	AUTO_FREE char *copy = strdup(list);
	TRY_ALLOC(copy);
	char *rest = copy;
	for (const char *pattern; (pattern = strsep(&rest, ","));) {
		bool matched = false;
		for (size_t i = 0; i < COUNT_OF(RULES); i++) {
			if (rule_matches(&RULES[i]->shown, pattern)) {
				wanted[i] = value;
				matched = true;
			}
		}
		if (!matched)
			return error_suggest(
				error_new(DWFIND_ERROR_USAGE, "no rule is called '%s'", pattern),
				REMEDY(LIST_RULES, NULL));
	}
	return NULL;
}

struct dwfind_error *rules_choose(const struct dwfind_check_options *options, struct rule_set *set)
{
	struct dwfind_check_options known;
	TRY(OPTIONS_READ(&known, options));

	bool wanted[COUNT_OF(RULES)] = {false};
	TRY(mark_listed(known.only ? known.only : "*", true, wanted));
	if (known.ignored)
		TRY(mark_listed(known.ignored, false, wanted));

	set->count = 0;
	for (size_t i = 0; i < COUNT_OF(RULES); i++) {
		if (wanted[i] || RULES[i]->measures_coverage)
			set->items[set->count++] = (struct chosen_rule){RULES[i], wanted[i]};
	}
	return NULL;
}
