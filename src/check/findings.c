#include "check/findings.h"

#include "base/key_sort.h"
#include "base/notes.h"
#include "base/parallel.h"
#include "base/text.h"
#include "check/rules.h"
#include "check/unit_contents.h"
#include "functions/identity.h"
#include "target/addresses.h"

struct keyed_finding {
	uint64_t key;
	struct stored_finding *finding;
};

/* The findings about one unit, or those about none. */
struct run {
	struct keyed_finding *items;
	size_t count;
};

struct labelling {
	struct report *report;
	VECTOR(struct run) runs;
};

static struct dwfind_error *keep_string(struct arena *arena, const char *text, const char **copy)
{
	if (text)
		TRY_ALLOC(*copy = arena_strdup(arena, text));
	return NULL;
}

static struct dwfind_error *make_label(const struct function_tree *tree,
				       const struct function_die *die, struct arena *arena,
				       struct label *label)
{
	*label = (struct label){0};
	struct identity identity;
	TRY(function_identify(tree, die, &identity));
	label->line = identity.decl_line;
	if (identity.file)
		TRY(keep_string(arena, identity.file->path, &label->file));

	AUTO_ARENA struct arena scratch = {0};
	const char *name;
	TRY(function_display_name(tree, die, &scratch, &name));
	return keep_string(arena, name, &label->function);
}

static struct dwfind_error *label_function(const struct function_tree *tree,
					   struct finding_store *store,
					   struct stored_finding *finding)
{
	const struct function_die *die = function_tree_find(tree, finding->subject.function_die);
	if (!die || finding->shown.function)
		return NULL;
	/* The inlined copies of a function share the label of their origin. */
	bool inherits = die->is_inlined && die->link != NO_DIE && !die->name &&
			!die->linkage_name && die->decl_line == 0 && die->decl_file == NO_INDEX;
	die_id key = inherits ? die->link : die->id;
	struct label *label = &store->recent_labels[key % RECENT_LABELS];
	if (label->die != key)
		TRY(make_label(tree, die, &store->arena, label));
	label->die = key;
	finding->shown.function = label->function;
	finding->shown.file = label->file;
	finding->shown.line = label->line;
	return NULL;
}

struct dwfind_error *report_finding(struct inspection *inspection, struct subject subject,
				    const char *format, ...)
{
	struct finding_store *findings = inspection->findings;
	if (!findings)
		return NULL;

	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(message);

	struct dwfind_finding shown = {.rule = &inspection->rule->shown};
	TRY(keep_string(&findings->arena, message, &shown.message));
	TRY(keep_string(&findings->arena, subject.function, &shown.function));
	TRY(remedies_copy(&findings->arena, TAKE(subject.remedies), &shown.remedies));
	if (subject.has_address) {
		shown.address = address_for_display(inspection->image, subject.address);
		shown.has_address = true;
	}
	if (subject.die != NO_DIE) {
		shown.die = debuginfo_die_offset(inspection->info, subject.die);
		shown.has_die = true;
		subject.unit = debuginfo_unit_of(inspection->info, subject.die);
	}
	if (subject.function_die == NO_DIE)
		subject.function_die = subject.die;
	struct stored_finding finding = {shown, subject, rule_rank(inspection->rule)};
	if (inspection->contents) {
		TRY(label_function(&inspection->contents->tree, findings, &finding));
		finding.subject.function_die = NO_DIE;
	}
	return VECTOR_PUSH(&findings->list, finding);
}

static int compare_in_unit(const void *left, const void *right)
{
	const struct stored_finding *a = ((const struct keyed_finding *)left)->finding;
	const struct stored_finding *b = ((const struct keyed_finding *)right)->finding;
	int order = ORDER(a->subject.die, b->subject.die);
	order = order ? order : ORDER(a->subject.address, b->subject.address);
	order = order ? order : compare_strings(a->shown.function, b->shown.function);
	return order ? order : strcmp(a->shown.message, b->shown.message);
}

/* Findings that were made after the unit had been dropped. */
static bool has_unnamed_functions(const struct run *run)
{
	VECTOR_FOREACH(item, run) {
		if (item->finding->subject.function_die != NO_DIE)
			return true;
	}
	return false;
}

/* A unit that cannot be read has a finding of its own, and here only leaves labels out. */
static struct dwfind_error *label_run(const struct run *run, const struct unit *unit,
				      struct finding_store *store)
{
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *damage = unit_facts(unit, &facts);
	if (damage)
		return take_if_fatal(&damage);
	CLEANUP(function_tree_release) struct function_tree tree = {0};
	if (!facts->producer || has_unnamed_functions(run))
		damage = function_tree_read(unit, &tree);
	TRY(take_if_fatal(&damage));

	const char *name = NULL, *producer = NULL;
	TRY(keep_string(&store->arena, facts->name ?: facts->dwo_name, &name));
	TRY(keep_string(&store->arena, facts->producer ?: tree.producer, &producer));
	VECTOR_FOREACH(item, run) {
		item->finding->shown.unit = name;
		item->finding->shown.producer = producer;
		if (!damage)
			TRY(label_function(&tree, store, item->finding));
	}
	return NULL;
}

/* Leaves each finding keyed by the rank of its rule. */
static struct dwfind_error *finish_run(void *data, size_t index)
{
	const struct labelling *labelling = data;
	const struct run *run = &labelling->runs.items[index];
	const struct unit *unit = run->items->finding->subject.unit;
	if (unit)
		TRY(label_run(run, unit, &labelling->report->by_worker[parallel_worker()]));
	VECTOR_SORT(run, compare_in_unit);
	VECTOR_FOREACH(item, run)
		item->key = item->finding->rank;
	return NULL;
}

/* From findings that are keyed by unit, to their order by rule, unit and place. */
static struct dwfind_error *label_and_sort(struct report *report, struct run *all)
{
	TRY(VECTOR_SORT_BY_KEY(all, key));
	struct labelling labelling = {.report = report};
	struct dwfind_error *error = NULL;
	for (size_t first = 0, end = 0; first < all->count && !error; first = end) {
		while (end < all->count && all->items[first].key == all->items[end].key)
			end++;
		error = VECTOR_PUSH(&labelling.runs, (struct run){all->items + first, end - first});
	}
	if (!error)
		error = parallel_for(report->workers, labelling.runs.count, finish_run, &labelling);
	vector_release(&labelling.runs);
	return error ?: VECTOR_SORT_BY_KEY(all, key);
}

struct dwfind_error *report_start(struct report *report, struct image *image)
{
	unsigned jobs = image_context(image)->jobs;
	TRY_ALLOC(report->by_worker = ARENA_NEW(&report->arena, struct finding_store, jobs));
	report->workers = jobs;
	report->coverage.parameters = &report->parameters;
	report->coverage.inlined_parameters = &report->inlined_parameters;
	report->shown.coverage = &report->coverage;
	return keep_string(&report->arena, image_path(image), &report->shown.target);
}

struct dwfind_error *report_finish(struct report *report)
{
	size_t count = 0;
	for (unsigned i = 0; i < report->workers; i++)
		count += report->by_worker[i].list.count;
	struct run all = {0};
	TRY_ALLOC(all.items = ARENA_NEW(&report->arena, struct keyed_finding, count));
	for (unsigned i = 0; i < report->workers; i++) {
		VECTOR_FOREACH(finding, &report->by_worker[i].list) {
			const struct unit *unit = finding->subject.unit;
			all.items[all.count++] =
				(struct keyed_finding){unit ? unit->index + 1ULL : 0, finding};
		}
	}
	TRY(label_and_sort(report, &all));

	const struct dwfind_finding **items;
	TRY_ALLOC(items = ARENA_NEW(&report->arena, const struct dwfind_finding *, count));
	for (size_t i = 0; i < all.count; i++)
		items[i] = &all.items[i].finding->shown;
	report->shown.items = items;
	report->shown.count = all.count;
	return NULL;
}

void report_release(struct report *report)
{
	for (unsigned i = 0; i < report->workers; i++) {
		vector_release(&report->by_worker[i].list);
		arena_release(&report->by_worker[i].arena);
	}
	arena_release(&report->arena);
	*report = (struct report){0};
}
