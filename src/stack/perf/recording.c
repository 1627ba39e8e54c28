/* A perf recording as a source of stacks: one for each sample. */
#include "base/text.h"
#include "stack/perf/perf_order.h"
#include "stack/perf/sample_stack.h"
#include "stack/sources.h"

#include <inttypes.h>
#include <linux/perf_event.h>

enum {
	SAMPLES_PER_PROGRESS = 4096,
};

struct recording {
	const struct stack_input *input;
	struct modules *modules;
	struct perf_file file;
	struct perf_queue queue;
	struct tasks tasks;
	uint64_t samples;
	uint64_t damaged_samples;
	uint64_t lost_records;
};

static struct dwfind_error *open_recording(const struct stack_input *input, void **state)
{
	struct recording *recording;
	TRY_ALLOC(*state = recording = calloc(1, sizeof(*recording)));
	recording->input = input;
	recording->modules = &input->trace->places.modules;
	return perf_file_open(input->fd, input->head, &recording->file);
}

static struct dwfind_error *give_sample(struct recording *recording,
					const struct perf_record *record,
					struct dwfind_sample *sample)
{
	struct perf_sample decoded;
	if (!perf_sample_decode(&recording->file.header, record, &decoded)) {
		recording->damaged_samples++;
		return NULL;
	}
	if (++recording->samples % SAMPLES_PER_PROGRESS == 0)
		context_progress(recording->modules->context, "reading samples",
				 recording->file.size ? recording->file.position
						      : recording->samples,
				 recording->file.size);
	*sample = (struct dwfind_sample){
		.stack = &recording->input->trace->stack,
		.pid = decoded.pid,
		.tid = decoded.tid,
		.command = tasks_command(&recording->tasks, decoded.tid),
		.event = decoded.event->name,
		.time = decoded.time,
		.period = decoded.period,
	};
	return trace_sample(recording->input->trace, &recording->tasks, &decoded);
}

static void count_lost(struct recording *recording, const struct perf_record *record)
{
	struct cursor body = perf_cursor(&recording->file.header, record->body);
	cursor_u64(&body); /* The event. */
	recording->lost_records += cursor_u64(&body);
}

static void warn_of_damage(const struct recording *recording)
{
	struct dwfind_context *context = recording->modules->context;
	const struct perf_file *file = &recording->file;
	const char *name = recording->input->name;
	if (file->is_damaged || file->is_cut_off)
		context_warn(context, "%s is %s after %" PRIu64 " sample%s%s", name,
			     file->is_damaged ? "damaged" : "cut off", recording->samples,
			     plural(recording->samples),
			     file->header.build_ids.count
				     ? ""
				     : ", and has no build IDs to check the files by");
	else if (!recording->samples && !recording->damaged_samples)
		context_warn(context, "%s holds no samples", name);
	if (recording->damaged_samples)
		context_warn(context, "%s has %" PRIu64 " damaged sample%s, left out", name,
			     recording->damaged_samples, plural(recording->damaged_samples));
	if (recording->lost_records)
		context_warn(context,
			     "the kernel lost %" PRIu64 " record%s of %s; record at a lower rate, "
			     "or with a larger `perf record -m`",
			     recording->lost_records, plural(recording->lost_records), name);
}

static struct dwfind_error *next_sample(void *state, struct dwfind_sample *sample)
{
	struct recording *recording = state;
	const struct perf_header *header = &recording->file.header;
	while (!sample->stack) {
		struct perf_record record;
		TRY(perf_queue_next(&recording->queue, &recording->file, &record));
		if (!record.type) {
			context_progress(recording->modules->context, NULL, 0, 0);
			warn_of_damage(recording);
			break;
		}
		/* A pipe names its machine only on the way, if at all. */
		recording->modules->machine = header->machine;
		if (record.type == PERF_RECORD_SAMPLE)
			TRY(give_sample(recording, &record, sample));
		else if (record.type == PERF_RECORD_LOST)
			count_lost(recording, &record);
		else
			TRY(tasks_follow(&recording->tasks, recording->modules, header, &record));
	}
	return NULL;
}

static void close_recording(void *state)
{
	struct recording *recording = state;
	tasks_release(&recording->tasks);
	perf_queue_release(&recording->queue);
	perf_file_release(&recording->file);
	free(recording);
}

const struct stack_source recording_source = {open_recording, next_sample, close_recording};
