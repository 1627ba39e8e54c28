/* A perf recording as a source of stacks: one for each sample. */
#include "base/text.h"
#include "stack/perf/perf_deferred.h"
#include "stack/perf/perf_folder.h"
#include "stack/perf/perf_order.h"
#include "stack/perf/sample_stack.h"
#include "stack/sources.h"
#include "target/files.h"

#include <inttypes.h>
#include <linux/perf_event.h>

enum {
	SAMPLES_PER_PROGRESS = 4096,
};

struct recording {
	const struct stack_input *input;
	struct modules *modules;
	struct perf_header header;
	perf_file_list files;
	struct perf_queue queue;
	struct deferred_chains deferred;
	struct tasks tasks;
	uint64_t samples;
	uint64_t damaged_samples;
	uint64_t lost_records;
	uint64_t lost_chains;
};

static struct dwfind_error *open_recording(const struct stack_input *input, void **state)
{
	struct recording *recording;
	TRY_ALLOC(*state = recording = calloc(1, sizeof(*recording)));
	recording->input = input;
	recording->modules = &input->trace->places.modules;
	if (input->folder >= 0)
		TRY(read_text_file_at(&recording->modules->arena, input->folder,
				      PERF_FOLDER_KALLSYMS, &recording->modules->kallsyms));
	TRY(VECTOR_PUSH(&recording->files, (struct perf_file){0}));
	TRY(perf_file_open(input->fd, input->head, &recording->header, recording->files.items));
	return perf_folder_add_parts(input->folder, &recording->header, &recording->files);
}

static void show_progress(const struct recording *recording)
{
	uint64_t position = 0, size = 0;
	VECTOR_FOREACH(file, &recording->files) {
		position += file->position;
		size += file->size;
	}
	context_progress(recording->modules->context, "reading samples",
			 size ? position : recording->samples, size);
}

/* Gives none where the sample is damaged, or `may_wait` for its user chain and has to. */
static struct dwfind_error *give_sample(struct recording *recording,
					const struct perf_record *record, bool may_wait,
					struct dwfind_sample *sample)
{
	struct perf_sample decoded;
	if (!perf_sample_decode(&recording->header, record, &decoded)) {
		recording->damaged_samples++;
		return NULL;
	}
	if (decoded.cookie && !deferred_complete(&recording->deferred, &decoded)) {
		if (may_wait)
			return deferred_hold(&recording->deferred, decoded.tid, record);
		recording->lost_chains++;
	}
	if (++recording->samples % SAMPLES_PER_PROGRESS == 0)
		show_progress(recording);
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
	struct cursor body = perf_cursor(&recording->header, record->body);
	cursor_u64(&body); /* The event. */
	recording->lost_records += cursor_u64(&body);
}

static bool has_build_ids(const struct recording *recording)
{
	VECTOR_FOREACH(module, &recording->modules->all)
		if ((*module)->build_id.size)
			return true;
	return recording->header.build_ids.count > 0;
}

static void warn_of_damage(const struct recording *recording)
{
	struct dwfind_context *context = recording->modules->context;
	const char *name = recording->input->name;
	bool is_damaged = false, is_cut_off = false;
	VECTOR_FOREACH(file, &recording->files) {
		is_damaged |= file->is_damaged;
		is_cut_off |= file->is_cut_off;
	}
	if (is_damaged || is_cut_off)
		context_warn(context, "%s is %s after %" PRIu64 " sample%s%s", name,
			     is_damaged ? "damaged" : "cut off", recording->samples,
			     plural(recording->samples),
			     has_build_ids(recording)
				     ? ""
				     : ", and has no build IDs to check the files by");
	else if (!recording->samples && !recording->damaged_samples)
		context_warn(context, "%s holds no samples", name);
	if (recording->damaged_samples)
		context_warn(context, "%s has %" PRIu64 " damaged sample%s, left out", name,
			     recording->damaged_samples, plural(recording->damaged_samples));
	if (recording->lost_chains)
		context_warn(context,
			     "%s lacks the deferred user chain of %" PRIu64
			     " sample%s, as where a thread ends in the kernel",
			     name, recording->lost_chains, plural(recording->lost_chains));
	if (recording->lost_records)
		context_warn(context,
			     "the kernel lost %" PRIu64 " record%s of %s; record at a lower rate, "
			     "or with a larger `perf record -m`",
			     recording->lost_records, plural(recording->lost_records), name);
}

static int32_t exiting_thread(const struct recording *recording, const struct perf_record *record)
{
	struct cursor body = perf_cursor(&recording->header, record->body);
	cursor_u64(&body); /* The process and its parent. */
	return (int32_t)cursor_u32(&body);
}

static struct dwfind_error *follow_record(struct recording *recording,
					  const struct perf_record *record,
					  struct dwfind_sample *sample)
{
	/* A pipe names its machine only on the way, if at all. */
	recording->modules->machine = recording->header.machine;
	recording->modules->release = recording->header.release;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return give_sample(recording, record, true, sample);
	case RECORD_CALLCHAIN_DEFERRED:
		return deferred_add_chain(&recording->deferred, &recording->header, record);
	case PERF_RECORD_LOST:
		count_lost(recording, record);
		return NULL;
	case PERF_RECORD_EXIT:
		deferred_end_thread(&recording->deferred, exiting_thread(recording, record));
		break;
	default:
		break;
	}
	return tasks_follow(&recording->tasks, recording->modules, &recording->header, record);
}

static struct dwfind_error *next_sample(void *state, struct dwfind_sample *sample)
{
	struct recording *recording = state;
	while (!sample->stack) {
		struct perf_record record;
		if (deferred_take(&recording->deferred, &record)) {
			TRY(give_sample(recording, &record, false, sample));
			continue;
		}
		TRY(perf_queue_next(&recording->queue, &recording->files, &record));
		if (record.type) {
			TRY(follow_record(recording, &record, sample));
		} else if (recording->deferred.held_bytes) {
			deferred_end_all(&recording->deferred);
		} else {
			context_progress(recording->modules->context, NULL, 0, 0);
			warn_of_damage(recording);
			break;
		}
	}
	return NULL;
}

static void close_recording(void *state)
{
	struct recording *recording = state;
	tasks_release(&recording->tasks);
	deferred_release(&recording->deferred);
	perf_queue_release(&recording->queue);
	VECTOR_FOREACH(file, &recording->files)
		perf_file_release(file);
	vector_release(&recording->files);
	perf_header_release(&recording->header);
	free(recording);
}

const struct stack_source recording_source = {open_recording, next_sample, close_recording};
