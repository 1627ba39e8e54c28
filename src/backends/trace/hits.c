#include "backends/trace/hits.h"

#include "backends/trace/fields.h"
#include "backends/trace/traced_path.h"

enum {
	ADDRESS_BITS = 47, /* Of a goroutine. */
};

/* A site with its record. */
struct reading {
	const struct traced_site *site;
	struct field_record record;
};

static struct reading reading_of(const struct traced_site *site, struct bytes record)
{
	return (struct reading){site, {site->fields, record, site->fields_start}};
}

static uint64_t number_of(const struct reading *reading, const struct dwfind_term *term)
{
	uint64_t number;
	return term && fields_evaluate(&reading->record, term, &number) ? number : 0;
}

/* Each CPU has an idle task, and all are thread 0. Go's addresses are alike in each process. */
static struct call_key key_of(const struct reading *reading, const struct task *task, unsigned cpu)
{
	const struct traced_site *site = reading->site;
	uint64_t thread = task->tid ? (uint64_t)task->tid : ~(uint64_t)cpu;
	if (site->goroutine)
		thread = number_of(reading, site->goroutine) ^ (uint64_t)task->pid << ADDRESS_BITS;
	return (struct call_key){site->probe, site->function, thread,
				 number_of(reading, site->frame)};
}

static struct dwfind_shown *show(struct hit_reader *reader, const struct reading *reading,
				 const struct traced_value *value, bool is_for_test)
{
	return fields_show(&reading->record, value->value ? value->value->view : NULL, is_for_test,
			   &reader->arena);
}

/* The sites whose values a hit has: its own, and for an exit its entry. */
struct readings {
	const struct traced_probe *probe;
	struct reading items[3]; /* Ended by one with no site. */
};

static struct dwfind_error *test(struct hit_reader *reader, const struct readings *readings,
				 enum truth *truth)
{
	const struct traced_probe *probe = readings->probe;
	const struct dwfind_shown **values =
		ARENA_NEW(&reader->arena, const struct dwfind_shown *, probe->requests.count);
	TRY_ALLOC(values);
	for (const struct reading *reading = readings->items; reading->site; reading++) {
		VECTOR_FOREACH(each, &reading->site->values) {
			if (!traced_value_is_shown(probe, each))
				TRY_ALLOC(values[each->request] =
						  show(reader, reading, each, true));
		}
	}
	for (size_t i = 0; reader->hit.result && i < probe->requests.count; i++)
		if (path_may_give(probe, i) && (!values[i] || !values[i]->kind))
			values[i] = reader->hit.result;
	*truth = condition_test(probe->condition, values);
	return NULL;
}

/* In the order of their requests, after those of a marker. */
static struct dwfind_error *show_values(struct hit_reader *reader, const struct readings *readings,
					bool lacks_entry)
{
	const struct traced_probe *probe = readings->probe;
	const struct dwfind_shown **link = &reader->hit.values;
	for (size_t request = NO_REQUEST; request != probe->shown_count; request++) {
		for (const struct reading *reading = readings->items; reading->site; reading++) {
			VECTOR_FOREACH(each, &reading->site->values) {
				if (each->request != request)
					continue;
				bool is_lacking = lacks_entry && reading->site->role == ROLE_ENTRY;
				struct dwfind_shown *value =
					show(reader, reading,
					     is_lacking ? &(struct traced_value){0} : each, false);
				TRY_ALLOC(value);
				value->name = each->name;
				*link = value;
				link = &value->next;
			}
		}
	}
	return NULL;
}

/* An exit whose entry was not seen still names the values that it lacks. */
static const struct traced_site *any_entry_of(const struct traced_site *exit)
{
	VECTOR_FOREACH(site, &exit->probe->sites) {
		if (site->role == ROLE_ENTRY && site->function == exit->function)
			return site;
	}
	return NULL;
}

/* The path waits until the condition has passed, unless only its `return` can tell the result. */
static struct dwfind_error *find_result(struct hit_reader *reader, const struct reading *reading,
					const struct call *call)
{
	VECTOR_FOREACH(each, &reading->site->values) {
		if (each->request != reading->site->probe->requests.count - 1)
			continue;
		const struct dwfind_shown *result = show(reader, reading, each, false);
		TRY_ALLOC(result);
		reader->hit.result =
			result->kind != DWFIND_SHOWN_MISSING || result->text ? result : NULL;
	}
	return reader->hit.result ? NULL
				  : path_of_call(reading->site, call, &reader->arena, &reader->hit);
}

static struct dwfind_error *finish(struct hit_reader *reader, const struct reading *reading,
				   const struct call *call, const struct dwfind_hit **hit)
{
	const struct traced_site *site = reading->site;
	struct readings readings = {site->probe, {*reading}};
	bool has_entry = call && !call->has_gap;
	if (has_entry) {
		readings.items[1] =
			reading_of(call->entry, (struct bytes){call->record, call->record_size});
		reader->hit.has_duration = true;
		reader->hit.duration = reader->hit.time - call->time;
	}
	if (site->probe->has_paths)
		TRY(find_result(reader, reading, call));
	enum truth truth = TRUTH_TRUE;
	if (site->probe->condition)
		TRY(test(reader, &readings, &truth));
	reader->totals.undecided += truth == TRUTH_UNKNOWN;
	site->count->count += truth == TRUTH_TRUE;
	if (truth != TRUTH_TRUE || reader->mode == DWFIND_TRACE_COUNTS)
		return NULL;
	const struct traced_site *unseen =
		site->role == ROLE_EXIT && !has_entry ? any_entry_of(site) : NULL;
	if (unseen)
		readings.items[1] = reading_of(unseen, (struct bytes){0});
	TRY(show_values(reader, &readings, !has_entry));
	if (site->probe->has_paths && !reader->hit.path)
		TRY(path_of_call(site, call, &reader->arena, &reader->hit));
	*hit = &reader->hit;
	return NULL;
}

static void call_release(struct call **call)
{
	call_free(*call);
}

struct dwfind_error *hit_read(struct hit_reader *reader, const struct traced_site *site,
			      const struct ring_record *record, const struct task *task,
			      const struct dwfind_hit **hit)
{
	const struct reading reading = reading_of(site, record->bytes);
	*hit = NULL;
	if (site->branch && !number_of(&reading, site->branch))
		return NULL;
	if (site->role == ROLE_ENTRY)
		return calls_enter(&reader->calls, key_of(&reading, task, record->cpu), site,
				   record->time, record->bytes);
	if (site->role == ROLE_STEP)
		return calls_step(
			&reader->calls, key_of(&reading, task, record->cpu),
			(struct call_step){site->label, number_of(&reading, site->number)});

	CLEANUP(call_release)
	struct call *call =
		site->role == ROLE_EXIT
			? calls_leave(&reader->calls, key_of(&reading, task, record->cpu))
			: NULL;
	arena_release(&reader->arena);
	reader->hit = (struct dwfind_hit){site->event,
					  &site->site->shown,
					  record->time,
					  record->cpu,
					  task->pid,
					  task->tid,
					  .command = *task->name ? task->name : NULL};
	return finish(reader, &reading, call, hit);
}

void hit_reader_release(struct hit_reader *reader)
{
	calls_release(&reader->calls);
	arena_release(&reader->arena);
}
