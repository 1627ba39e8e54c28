/* Why each argument is or is not available. Sites with the same outcome are told of once. */
#include "explain/reasons.h"

struct outcome {
	const struct planned_site *site;
	const struct planned_argument *argument;
	size_t position; /* Where the expression first came up. */
};

static int compare_kinds(const struct outcome *a, const struct outcome *b)
{
	const struct value *left = &a->argument->value, *right = &b->argument->value;
	int order = ORDER(a->position, b->position);
	order = order ? order : ORDER(left->missing != NULL, right->missing != NULL);
	order = order ? order : ORDER(left->loss, right->loss);
	order = order ? order : compare_strings(left->caveat, right->caveat);
	/* The words for one kind of loss differ only in the places that they suggest. */
	return order || left->loss != LOSS_NONE ? order
						: compare_strings(left->missing, right->missing);
}

static int compare_outcomes(const void *left, const void *right)
{
	const struct outcome *a = left, *b = right;
	int order = compare_kinds(a, b);
	order = order ? order : ORDER(a->site, b->site);
	return order ? order : ORDER(a->argument, b->argument);
}

static struct dwfind_error *add_group(const struct outcome *first, size_t count,
				      struct reasons *reasons)
{
	const struct value *value = &first->argument->value;
	const char *code = value->missing ? "unavailable" : "available";
	AUTO_TEXT struct text text = {0};
	text_printf(&text, "%s is %s at ", first->argument->expression, code);
	if (count > 1)
		text_printf(&text, "%zu sites, such as ", count);
	struct dwfind_reason reason =
		start_on_site(DWFIND_TOPIC_ARGUMENT, code, &first->site->site->shown, &text);
	reason.count = count;
	text_printf(&text, ": %s", value->missing ?: value->fetch);
	if (!value->missing && value->type.format != FORMAT_DEFAULT) {
		text_append(&text, ":");
		fetch_type_write(value->type, &text);
	}
	if (value->caveat)
		text_printf(&text, "; %s", value->caveat);
	return reasons_add(reasons, reason, &text);
}

typedef VECTOR(struct outcome) outcome_list;

static struct dwfind_error *list_outcomes(const struct plan *plan, outcome_list *outcomes)
{
	size_t total = 0;
	VECTOR_FOREACH(site, &plan->sites)
		total += site->arguments.count;
	/* So that the map can point into the list. */
	TRY(VECTOR_RESERVE(outcomes, total));
	AUTO_MAP struct map first_by_expression = {0};
	VECTOR_FOREACH(site, &plan->sites) {
		VECTOR_FOREACH(argument, &site->arguments) {
			const struct outcome *first =
				map_get_string(&first_by_expression, argument->expression);
			size_t index = outcomes->count;
			TRY(VECTOR_PUSH(
				outcomes,
				(struct outcome){site, argument, first ? first->position : index}));
			if (!first)
				TRY(map_put_string(&first_by_expression, argument->expression,
						   &outcomes->items[index]));
		}
	}
	return NULL;
}

struct dwfind_error *explain_arguments(const struct plan *plan, struct reasons *reasons)
{
	AUTO_VECTOR outcome_list outcomes = {0};
	TRY(list_outcomes(plan, &outcomes));
	VECTOR_SORT(&outcomes, compare_outcomes);
	for (size_t first = 0, end = 0; first < outcomes.count; first = end) {
		while (end < outcomes.count &&
		       compare_kinds(&outcomes.items[first], &outcomes.items[end]) == 0)
			end++;
		TRY(add_group(&outcomes.items[first], end - first, reasons));
	}
	return NULL;
}
