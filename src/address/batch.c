#include "address/batch.h"

#include "address/answer.h"
#include "base/key_sort.h"
#include "dwarf/unit_part.h"

enum {
	FEW_ENTRIES = 256, /* Not worth a thread. */
	MAX_ENTRIES_PER_STEP = 4096,
	/* A batch so big is likely the only one, and would leave most units in memory. */
	MANY_ENTRIES = 32768,
	MAX_WARNINGS = 5,
};

struct sorted_entry {
	uint64_t key;
	struct batch_entry *entry;
	const struct unit *unit; /* NULL where none claims it. */
};

/* Entries of one unit, which stays in the processor's cache. */
struct step {
	const struct sorted_entry *items;
	size_t count;
};

struct batch_work {
	struct batch *batch;
	VECTOR(struct sorted_entry) sorted; /* By unit. */
	VECTOR(struct step) steps;
};

struct dwfind_error *batch_new_placed(struct dwfind_context *context, struct batch **batch)
{
	TRY_ALLOC(*batch = calloc(1, sizeof(**batch)));
	(*batch)->context = context;
	return NULL;
}

struct dwfind_error *batch_new(struct dwfind_target *target,
			       const struct dwfind_address_options *options, struct batch **batch)
{
	TRY(batch_new_placed(target_context(target), batch));
	(*batch)->target = target;
	return address_options_read(options, &(*batch)->options);
}

void dwfind_addresses_free(struct dwfind_addresses *addresses)
{
	struct batch *batch = (struct batch *)addresses;
	if (!batch)
		return;
	VECTOR_FOREACH(entry, &batch->entries)
		dwfind_error_free((struct dwfind_error *)entry->shown.error);
	vector_release(&batch->entries);
	for (size_t i = 0; i < COUNT_OF(batch->arenas); i++)
		arena_release(&batch->arenas[i]);
	free(batch);
}

void batch_release(struct batch **batch)
{
	dwfind_addresses_free((struct dwfind_addresses *)TAKE(*batch));
}

/* Consumes `error`, which says why the entry has no place. */
static struct dwfind_error *push_entry(struct batch *batch, struct batch_entry *entry,
				       struct dwfind_error *error)
{
	AUTO_ERROR struct dwfind_error *reason = error;
	TRY(take_if_fatal(&reason));
	TRY(VECTOR_RESERVE(&batch->entries, 1));
	entry->shown.error = TAKE(reason);
	return VECTOR_PUSH(&batch->entries, *entry);
}

/* A query with no answer is no failure. */
static struct dwfind_error *add_query(struct batch *batch, const char *text)
{
	struct batch_entry entry = {0};
	struct address_query query;
	TRY_ALLOC(entry.shown.query = arena_strdup(batch->arenas, text));
	struct dwfind_error *error = address_query_parse(entry.shown.query, batch->arenas, &query);
	if (!error)
		error = place_query(batch->target, &query, &batch->options, &entry.place);
	return push_entry(batch, &entry, error);
}

struct dwfind_error *batch_add_placed(struct batch *batch, struct dwfind_address shown,
				      struct query_place place, struct dwfind_error *error)
{
	return push_entry(batch, &(struct batch_entry){.shown = shown, .place = place}, error);
}

/* Entries are stored in the order given, so in that of units they lie all over memory. */
static void prefetch_entry(const struct batch_entry *entry)
{
	__builtin_prefetch(&entry->shown);
	__builtin_prefetch(&entry->place);
	__builtin_prefetch(&entry->problem);
}

static struct dwfind_error *answer_some(void *data, size_t index)
{
	const struct batch_work *work = data;
	struct batch *batch = work->batch;
	const struct step *step = &work->steps.items[index];
	bool is_passing = work->sorted.count >= MANY_ENTRIES && step->count < MAX_ENTRIES_PER_STEP;
	VISIT_UNIT(is_passing ? step->items->unit : NULL);
	AUTO_SOURCE_LOCATION struct source_location location = {0};
	for (size_t i = 0; i < step->count; i++) {
		struct batch_entry *entry = step->items[i].entry;
		if (i + 1 < step->count)
			prefetch_entry(step->items[i + 1].entry);
		const struct query_place *place = &entry->place;
		TRY(locate_in_symbol(place->image, place->symbol, place_lookup_address(place),
				     &location));
		entry->problem = location.problem;
		TRY(answer_fill(place, &location, batch->options.no_inlines,
				&batch->arenas[parallel_worker()], &entry->shown));
	}
	return NULL;
}

static struct dwfind_error *sort_entries(struct batch_work *work)
{
	TRY(VECTOR_RESERVE(&work->sorted, work->batch->entries.count));
	VECTOR_FOREACH(entry, &work->batch->entries) {
		if (entry->shown.error)
			continue;
		const struct unit *unit;
		TRY(locate_unit(entry->place.image, place_lookup_address(&entry->place), &unit));
		TRY(VECTOR_PUSH(&work->sorted,
				(struct sorted_entry){(uintptr_t)unit, entry, unit}));
	}
	return VECTOR_SORT_BY_KEY(&work->sorted, key);
}

static struct dwfind_error *answer_all(struct batch *batch, struct batch_work *work)
{
	TRY(sort_entries(work));
	struct step *last = NULL;
	VECTOR_FOREACH(sorted, &work->sorted) {
		if (!last || last->items->unit != sorted->unit ||
		    last->count == MAX_ENTRIES_PER_STEP) {
			TRY(VECTOR_PUSH(&work->steps, (struct step){sorted, 0}));
			last = &work->steps.items[work->steps.count - 1];
		}
		last->count++;
	}
	return parallel_for(work->sorted.count > FEW_ENTRIES ? batch->context->jobs : 1,
			    work->steps.count, answer_some, work);
}

/* Each unit that is unreadable has a problem of its own, and there may be thousands. */
static void warn_of_problems(const struct batch *batch)
{
	const struct dwfind_error *told[MAX_WARNINGS];
	size_t count = 0;
	VECTOR_FOREACH(entry, &batch->entries) {
		size_t at = 0;
		while (at < count && told[at] != entry->problem)
			at++;
		if (!entry->problem || at < count)
			continue;
		struct dwfind_context *context = batch->context;
		if (count == MAX_WARNINGS) {
			context_warn(context, "still more debuginfo could not be read");
			return;
		}
		told[count++] = entry->problem;
		context_warn_of(context, "lines or inline frames are missing", entry->problem);
	}
}

struct dwfind_error *batch_finish(struct batch **finished, struct dwfind_addresses **addresses)
{
	struct batch *batch = *finished;
	struct batch_work work = {.batch = batch};
	struct dwfind_error *error = answer_all(batch, &work);
	vector_release(&work.sorted);
	vector_release(&work.steps);
	TRY(error);

	const struct dwfind_address **items;
	TRY_ALLOC(items = ARENA_NEW(batch->arenas, const struct dwfind_address *,
				    batch->entries.count + 1));
	VECTOR_FOREACH(entry, &batch->entries)
		items[batch->shown.count++] = &entry->shown;
	warn_of_problems(batch);
	batch->shown.items = items;
	*addresses = &TAKE(*finished)->shown;
	return NULL;
}

static struct dwfind_error *reserve_entries(struct batch *batch, size_t count)
{
	TRY(VECTOR_RESERVE(&batch->entries, count));
	ask_for_huge_pages(batch->entries.items, count * sizeof(*batch->entries.items));
	return NULL;
}

struct dwfind_error *dwfind_resolve_queries(struct dwfind_target *target,
					    const char *const *queries, size_t count,
					    const struct dwfind_address_options *options,
					    struct dwfind_addresses **addresses)
{
	AUTO_BATCH struct batch *batch = NULL;
	TRY(batch_new(target, options, &batch));
	TRY(reserve_entries(batch, count));
	for (size_t i = 0; i < count; i++)
		TRY(add_query(batch, queries[i]));
	return batch_finish(&batch, addresses);
}

struct dwfind_error *dwfind_resolve_numbers(struct dwfind_target *target, const uint64_t *numbers,
					    size_t count,
					    const struct dwfind_address_options *options,
					    struct dwfind_addresses **addresses)
{
	AUTO_BATCH struct batch *batch = NULL;
	TRY(batch_new(target, options, &batch));
	TRY(reserve_entries(batch, count));
	for (size_t i = 0; i < count; i++) {
		struct address_query query = {.number = numbers[i], .is_number = true};
		struct batch_entry entry = {0};
		TRY(push_entry(batch, &entry,
			       place_query(target, &query, &batch->options, &entry.place)));
	}
	return batch_finish(&batch, addresses);
}
