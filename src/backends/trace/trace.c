/* The life of a trace. */
#include "backends/trace/child.h"
#include "backends/trace/events.h"
#include "backends/trace/hits.h"
#include "backends/tracefs/same_build.h"
#include "base/options.h"
#include "target/process_files.h"

#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MILLISECOND = 1000000,
	/* A record gets its time before it can be read, so the newest wait for other CPUs'. */
	SETTLING_TIME = 25 * MILLISECOND,
	BATCH_TIME = 10 * MILLISECOND,
};

struct dwfind_trace {
	struct dwfind_context *context;
	struct dwfind_trace_options options;
	VECTOR(struct traced_probe *) probes;
	const struct dwfind_count **counts_end;
	struct trace_events events;
	bool is_defined, lacks_point;
	unsigned long shortages;

	struct trace_instance instance;
	struct ring ring;
	struct tracees tracees;
	bool is_running;
	volatile sig_atomic_t is_stopped;
	int stop_file, process_file; /* Each becomes readable when the trace is to end. */
	uint64_t last_batch;

	struct hit_reader reader;
	struct ring_record record;
	const struct task *task;
	struct traced_site **next_site, **sites_end; /* Those that have yet to see the record. */
};

static struct dwfind_error *misuse(const char *complaint)
{
	return error_new(DWFIND_ERROR_USAGE, "%s", complaint);
}

struct dwfind_error *dwfind_trace_new(struct dwfind_context *context,
				      const struct dwfind_trace_options *options,
				      struct dwfind_trace **trace)
{
	struct dwfind_trace_options known;
	TRY(OPTIONS_READ(&known, options));
	if (known.mode > DWFIND_TRACE_PATHS ||
	    known.flags & ~(uint64_t)DWFIND_TRACE_OUTPUT_TO_ERROR)
		return misuse("this version of the library lacks that kind of trace");
	if (known.pid < 0 || (known.command && (known.pid || !known.command[0])))
		return misuse("a trace takes a process, a command or neither");
	struct dwfind_trace *made = calloc(1, sizeof(*made));
	TRY_ALLOC(made);
	made->context = context;
	made->options = known;
	made->shortages = dwfind_memory_shortages();
	made->stop_file = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	made->process_file = -1;
	made->reader.mode = known.mode;
	made->counts_end = &made->reader.totals.counts;
	instance_init(&made->instance);
	*trace = made;
	return NULL;
}

static void probe_free(struct traced_probe **probe)
{
	if (*probe)
		traced_probe_release(*probe);
	free(*probe);
}

static bool has_found(const struct plan *plan)
{
	return plan->set.sites.count || plan->set.lookup.definitions.count;
}

struct dwfind_error *dwfind_trace_add(struct dwfind_trace *trace, struct dwfind_target *target,
				      const char *probe, const char *const *all,
				      const struct dwfind_site_options *options)
{
	if (trace->is_defined)
		return misuse("the events of this trace are already made");
	trace->lacks_point = false;
	TRY(require_running_build(target));
	CLEANUP(probe_free) struct traced_probe *planned = calloc(1, sizeof(*planned));
	TRY_ALLOC(planned);
	struct dwfind_error *error =
		traced_probe_plan(target, probe, all, trace->options.mode, options, planned);
	if (error) {
		trace->lacks_point = dwfind_error_code(error) != DWFIND_ERROR_USAGE &&
				     !has_found(&planned->plan) && !has_found(&planned->entry_plan);
		return error;
	}
	TRY(VECTOR_PUSH(&trace->probes, planned));
	VECTOR_FOREACH(count, &planned->counts) {
		(*count)->target = target;
		*trace->counts_end = *count;
		trace->counts_end = &(*count)->next;
	}
	planned = NULL;
	return NULL;
}

bool dwfind_trace_lacks_point(const struct dwfind_trace *trace)
{
	return trace->lacks_point;
}

static struct dwfind_error *define(struct dwfind_trace *trace)
{
	if (trace->probes.count == 0)
		return misuse("a trace needs a probe");
	if (!trace->is_defined) {
		trace->is_defined = true;
		VECTOR_FOREACH(probe, &trace->probes)
			TRY(events_take_sites(&trace->events, *probe));
		TRY(events_define(&trace->events, &trace->instance));
	}
	return dwfind_memory_shortages() == trace->shortages ? NULL : error_no_memory();
}

struct dwfind_error *dwfind_trace_events(struct dwfind_trace *trace, struct dwfind_events **events)
{
	CLEANUP(event_list_release) struct event_list *list = NULL;
	TRY(define(trace));
	TRY(event_list_new(&list));
	VECTOR_FOREACH(event, &trace->events.all)
		TRY(event_list_add(list, (*event)->definition->line,
				   (*event)->definition->is_uprobe));
	*events = event_list_publish(&list);
	return NULL;
}

static struct dwfind_error *watch_process(struct dwfind_trace *trace, pid_t pid)
{
	trace->process_file = pidfd_open(pid, 0);
	return trace->process_file >= 0
		       ? NULL
		       : error_new(DWFIND_ERROR_UNREADABLE, "cannot watch process %d: %m", pid);
}

static struct dwfind_error *start_command(struct dwfind_trace *trace)
{
	pid_t *pid = &trace->reader.totals.command;
	TRY(child_start(trace->options.command, trace->options.flags & DWFIND_TRACE_OUTPUT_TO_ERROR,
			pid));
	TRY(tracees_leave_out_caller(&trace->tracees, &trace->instance));
	return watch_process(trace, *pid);
}

/* The ID of a thread stands for its process. */
static struct dwfind_error *find_process(struct dwfind_trace *trace)
{
	AUTO_PROCESS struct process process = {0};
	pid_t leader;
	TRY(process_open(trace->options.pid, &process));
	TRY(process_status_number(&process, "Tgid", &leader));
	trace->options.pid = leader ?: trace->options.pid;
	return watch_process(trace, trace->options.pid);
}

static struct dwfind_error *start(struct dwfind_trace *trace)
{
	const struct dwfind_trace_options *options = &trace->options;
	if (options->pid)
		TRY(find_process(trace));
	TRY(instance_create(&trace->instance, trace->context));
	TRY(ring_open(&trace->instance, &trace->ring));
	TRY(tracees_open(&trace->instance, &trace->ring, options->pid, options->command != NULL,
			 &trace->tracees));
	TRY(events_arm(&trace->events, &trace->instance, &trace->is_stopped));
	if (trace->is_stopped)
		return NULL;
	TRY(instance_set(&trace->instance, "tracing_on", "1"));
	return options->command ? start_command(trace) : tracees_look_around(&trace->tracees);
}

struct dwfind_error *dwfind_trace_start(struct dwfind_trace *trace)
{
	if (trace->tracees.table)
		return misuse("a trace starts only once");
	TRY(define(trace));
	struct dwfind_error *error = start(trace);
	if (error)
		dwfind_error_free(dwfind_trace_remove(trace));
	trace->is_running = !error;
	return error;
}

static void reap_command(struct dwfind_trace *trace)
{
	struct dwfind_trace_totals *totals = &trace->reader.totals;
	if (totals->command && waitpid(totals->command, &totals->status, WNOHANG) != 0)
		totals->command = 0;
}

struct dwfind_error *dwfind_trace_wait(struct dwfind_trace *trace, int milliseconds, bool *is_last)
{
	if (!trace->is_running)
		return misuse("the trace is not running");
	const int ends[] = {trace->stop_file, trace->process_file};
	*is_last = trace->is_stopped || ring_wait(&trace->ring, ends, true, milliseconds);
	uint64_t since = tracees_now(&trace->tracees) - trace->last_batch;
	if (!*is_last && since < BATCH_TIME)
		*is_last = ring_wait(
			&trace->ring, ends, false,
			(int)MIN((BATCH_TIME - since) / MILLISECOND, (unsigned)milliseconds));
	trace->last_batch = tracees_now(&trace->tracees);
	trace->next_site = trace->sites_end;
	if (*is_last) {
		instance_turn_off(&trace->instance);
		reap_command(trace);
	}
	return ring_advance(&trace->ring,
			    *is_last ? UINT64_MAX : trace->last_batch - SETTLING_TIME);
}

static void take_record(struct dwfind_trace *trace)
{
	struct bytes bytes = trace->record.bytes;
	struct record_head head = record_head(bytes);
	const struct trace_event *event = map_get(&trace->events.by_type, head.type);
	if (bytes.size == 0) {
		calls_note_gap(&trace->reader.calls, trace->record.time);
		trace->tracees.awaits_exec = false;
	} else if (!event) {
		tracees_follow(&trace->tracees, bytes);
	} else if ((trace->task = tracees_find(&trace->tracees, head.tid))) {
		trace->next_site = event->sites.items;
		trace->sites_end = event->sites.items + event->sites.count;
	}
}

struct dwfind_error *dwfind_trace_next(struct dwfind_trace *trace, const struct dwfind_hit **hit)
{
	*hit = NULL;
	for (bool has_more = trace->is_running; has_more && !*hit;) {
		if (trace->next_site != trace->sites_end) {
			TRY(hit_read(&trace->reader, *trace->next_site++, &trace->record,
				     trace->task, hit));
			continue;
		}
		TRY(ring_next(&trace->ring, &trace->record, &has_more));
		if (has_more)
			take_record(trace);
	}
	return NULL;
}

void dwfind_trace_stop(struct dwfind_trace *trace)
{
	int number = errno;
	trace->is_stopped = true;
	instance_turn_off(&trace->instance);
	eventfd_write(trace->stop_file, 1);
	errno = number;
}

const struct dwfind_trace_totals *dwfind_trace_totals(const struct dwfind_trace *trace)
{
	return &trace->reader.totals;
}

struct dwfind_error *dwfind_trace_remove(struct dwfind_trace *trace)
{
	instance_turn_off(&trace->instance);
	if (trace->is_running) {
		trace->reader.totals.lost = ring_count_lost(&trace->ring, &trace->instance);
		trace->reader.totals.missed = instance_count_missed(&trace->instance);
	}
	trace->is_running = false;
	ring_release(&trace->ring);
	return instance_remove(&trace->instance);
}

void dwfind_trace_close(struct dwfind_trace *trace)
{
	if (!trace)
		return;
	dwfind_error_free(dwfind_trace_remove(trace));
	if (trace->process_file >= 0)
		close(trace->process_file);
	if (trace->stop_file >= 0)
		close(trace->stop_file);
	hit_reader_release(&trace->reader);
	tracees_release(&trace->tracees);
	events_release(&trace->events);
	VECTOR_FOREACH(probe, &trace->probes)
		probe_free(probe);
	vector_release(&trace->probes);
	free(trace);
}
