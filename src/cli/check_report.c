/* The text of --check: findings by rule and producer, then coverage. */
#include "check.h"

#include "wrap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
	EXAMPLES = 3,
	RULE_INDENT = 2,
	EXAMPLE_INDENT = 4,
};

/* A finding, and its place in the report, which keeps the order within a producer. */
struct entry {
	const struct dwfind_finding *finding;
	size_t index;
	int producer_length;
};

static enum style severity_style(enum dwfind_severity severity)
{
	if (severity == DWFIND_SEVERITY_ERROR)
		return STYLE_ERROR;
	return severity == DWFIND_SEVERITY_WARNING ? STYLE_WARNING : STYLE_NOTE;
}

static const char *producer_of(const struct entry *entry)
{
	return entry->finding->producer ? entry->finding->producer : "no known producer";
}

/* The compiler and its version, without the flags that GCC appends. */
static int producer_length(const struct entry *entry)
{
	const char *producer = producer_of(entry);
	const char *flags = strstr(producer, " -");
	return (int)(flags ? (size_t)(flags - producer) : strlen(producer));
}

static int compare_producers(const struct entry *a, const struct entry *b)
{
	int a_length = a->producer_length, b_length = b->producer_length;
	int order = strncmp(producer_of(a), producer_of(b),
			    (size_t)(a_length < b_length ? a_length : b_length));
	return order ? order : a_length - b_length;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = compare_producers(a, b);
	return order ? order : (a->index > b->index) - (a->index < b->index);
}

static void print_example(const struct dwfind_finding *finding)
{
	AUTO_FREE char *message = with_remedies(finding->message, "\n", finding->remedies);
	if (!finding->function && !finding->has_die && !finding->unit) {
		print_paragraph(EXAMPLE_INDENT, message);
		return;
	}
	print("%*s", EXAMPLE_INDENT, "");
	if (finding->function)
		print_styled(STYLE_NAME, "%s", finding->function);
	else
		print_styled(STYLE_PATH, "%s",
			     finding->unit ? finding->unit : "a unit with no name");
	if (finding->file)
		print_styled(STYLE_PATH, ", %s:%u", finding->file, finding->line);
	if (finding->has_address)
		print(", at 0x%" PRIx64, finding->address);
	if (finding->has_die)
		print(", DIE 0x%" PRIx64, finding->die);
	print_newline();
	print_paragraph(EXAMPLE_INDENT + RULE_INDENT, message);
}

static void print_producer(const struct entry *entries, size_t count, size_t most)
{
	print_line("%*s%zu from %.*s", RULE_INDENT, "", count, entries->producer_length,
		   producer_of(entries));
	for (size_t i = 0; i < count && i < most; i++)
		print_example(entries[i].finding);
	if (count > most && most > 0) {
		print_styled(STYLE_FAINT, "%*sand %zu more; -v shows all", EXAMPLE_INDENT, "",
			     count - most);
		print_newline();
	}
}

static void print_rule_heading(const struct dwfind_rule *rule)
{
	print_styled(severity_style(rule->severity), "%s", dwfind_severity_name(rule->severity));
	print_styled(STYLE_HEADING, " %s", rule->code);
	print_line(": %s", rule->summary);
}

static void print_rule(const struct dwfind_finding *const *findings, size_t count,
		       enum verbosity verbosity)
{
	print_newline();
	print_rule_heading(findings[0]->rule);
	if (verbosity != VERBOSITY_QUIET)
		print_wrapped(RULE_INDENT, RULE_INDENT, findings[0]->rule->cost);

	struct entry *entries = allocated(calloc(count, sizeof(*entries)));
	bool is_in_order = true; /* As where one compiler made all. */
	for (size_t i = 0; i < count; i++) {
		entries[i] = (struct entry){.finding = findings[i], .index = i};
		entries[i].producer_length = producer_length(&entries[i]);
		is_in_order = is_in_order &&
			      (i == 0 || compare_entries(&entries[i - 1], &entries[i]) < 0);
	}
	if (!is_in_order)
		qsort(entries, count, sizeof(*entries), compare_entries);
	size_t most = verbosity == VERBOSITY_QUIET    ? 0
		      : verbosity == VERBOSITY_NORMAL ? EXAMPLES
						      : count;
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && compare_producers(&entries[first], &entries[end]) == 0)
			end++;
		print_producer(entries + first, end - first, most);
	}
	free(entries);
}

static void print_share(const char *what, uint64_t part, uint64_t whole)
{
	if (whole == 0)
		return;
	/* Rounded down, so that 100.0% means all. */
	uint64_t per_mille = part * 1000 / whole;
	print_line("  %3" PRIu64 ".%" PRIu64 "%% of %s (%" PRIu64 " of %" PRIu64 ")",
		   per_mille / 10, per_mille % 10, what, part, whole);
}

static void print_figures(const struct check_totals *totals)
{
	for (enum dwfind_severity severity = 0; severity <= DWFIND_SEVERITY_NOTE; severity++) {
		size_t count = totals->by_severity[severity];
		print("%s%zu %s%s", severity > 0 ? ", " : "", count, dwfind_severity_name(severity),
		      count == 1 ? "" : "s");
	}
	print_line(". Coverage:");
	if (totals->functions == 0)
		print_line("  no functions");
	print_share("functions can be located", totals->located_functions, totals->functions);
	const struct dwfind_parameter_coverage *own = &totals->parameters;
	print_share("parameters have a location at the entry", own->located, own->total);
	print_share("parameters can be fetched at the entry", own->fetchable, own->total);
	print_share("parameters of inlined copies can be fetched there",
		    totals->inlined_parameters.fetchable, totals->inlined_parameters.total);
}

static void add_parameters(struct dwfind_parameter_coverage *sum,
			   const struct dwfind_parameter_coverage *part)
{
	sum->total += part->total;
	sum->located += part->located;
	sum->fetchable += part->fetchable;
}

void check_totals_add(struct check_totals *totals, const struct dwfind_report *report)
{
	totals->files++;
	for (size_t i = 0; i < report->count; i++)
		totals->by_severity[report->items[i]->rule->severity]++;
	totals->functions += report->coverage->functions;
	totals->located_functions += report->coverage->located_functions;
	add_parameters(&totals->parameters, report->coverage->parameters);
	add_parameters(&totals->inlined_parameters, report->coverage->inlined_parameters);
}

void print_check_report(const struct dwfind_report *report, bool with_findings,
			enum verbosity verbosity)
{
	print_styled(STYLE_HEADING, "%s", report->target);
	print_newline();
	for (size_t first = 0, end = 0; with_findings && first < report->count; first = end) {
		while (end < report->count &&
		       report->items[end]->rule == report->items[first]->rule)
			end++;
		print_rule(report->items + first, end - first, verbosity);
	}
	if (with_findings && report->count > 0)
		print_newline();
	struct check_totals totals = {0};
	check_totals_add(&totals, report);
	print_figures(&totals);
}

void print_check_totals(const struct check_totals *totals)
{
	print_newline();
	print_styled(STYLE_HEADING, "In all %zu files: ", totals->files);
	print_figures(totals);
}

void print_check_rules(void)
{
	const struct dwfind_rule *rule;
	for (size_t i = 0; (rule = dwfind_check_rule(i)); i++) {
		print_rule_heading(rule);
		print_wrapped(RULE_INDENT, RULE_INDENT, rule->cost);
	}
}
