#include "stack/perf/perf_order.h"

#include "stack/perf/perf_sample.h"

#include <sys/param.h>

enum {
	/* Past this the older half is let go, in case the input has no rounds. */
	MAX_HELD_BYTES = 256 << 20,
	RECORDS_PER_TURN = 256,
};

struct queued_record {
	uint64_t time;
	uint64_t sequence;
	struct perf_record record;
	uint8_t body[];
};

static int compare_records(const void *left, const void *right)
{
	const struct queued_record *a = *(struct queued_record *const *)left;
	const struct queued_record *b = *(struct queued_record *const *)right;
	return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->sequence, b->sequence);
}

static struct dwfind_error *hold(struct perf_queue *queue, const struct perf_record *record,
				 uint64_t time)
{
	struct queued_record *copy;
	TRY(VECTOR_RESERVE(&queue->records, 1));
	TRY_ALLOC(copy = malloc(sizeof(*copy) + record->body.size));
	*copy = (struct queued_record){time, queue->sequence++, *record};
	copy->record.body.data = memcpy(copy->body, record->body.data, record->body.size);
	queue->records.items[queue->records.count++] = copy;
	queue->held_bytes += sizeof(*copy) + record->body.size;

	return NULL;
}

static void release_until(struct perf_queue *queue, uint64_t time)
{
	VECTOR_SORT(&queue->records, compare_records);
	queue->ready =
		PARTITION_POINT(i, queue->records.count, queue->records.items[i]->time <= time);
}

/* What is still to come is taken to be no older than `time` was a round ago. */
static void end_round(struct perf_queue *queue, uint64_t time)
{
	release_until(queue, queue->newest_time_of_last_round);
	queue->newest_time_of_last_round = time;
}

static struct dwfind_error *read_record(struct perf_file *file, struct perf_queue *queue,
					bool *ends_round)
{
	struct perf_record record;
	TRY(perf_file_next(file, &record));
	file->has_ended = !record.type;
	*ends_round = record.type == RECORD_FINISHED_ROUND;
	if (file->has_ended || *ends_round)
		return NULL;
	uint64_t time = perf_record_time(file->header, &record);
	file->newest_time = MAX(file->newest_time, time);
	return hold(queue, &record, time);
}

/* NULL once all have ended. */
static struct perf_file *furthest_behind(perf_file_list *files)
{
	struct perf_file *behind = NULL;
	VECTOR_FOREACH(file, files)
		if (!file->has_ended && (!behind || file->newest_time < behind->newest_time))
			behind = file;
	return behind;
}

static struct dwfind_error *read_abreast(struct perf_queue *queue, perf_file_list *files)
{
	bool ends_round;
	struct perf_file *file = furthest_behind(files);
	for (size_t turn = 0; file && turn < files->count; turn++, file = furthest_behind(files))
		for (size_t i = 0; i < RECORDS_PER_TURN && !file->has_ended; i++)
			TRY(read_record(file, queue, &ends_round));
	if (file)
		end_round(queue, file->newest_time);
	return NULL;
}

static struct dwfind_error *read_more(struct perf_queue *queue, perf_file_list *files)
{
	bool ends_round = false;
	TRY(files->count > 1 ? read_abreast(queue, files)
			     : read_record(files->items, queue, &ends_round));
	if (ends_round)
		end_round(queue, files->items->newest_time);
	queue->has_ended = !furthest_behind(files);
	if (queue->has_ended)
		release_until(queue, UINT64_MAX);
	if (!queue->ready && queue->held_bytes > MAX_HELD_BYTES) {
		VECTOR_SORT(&queue->records, compare_records);
		queue->ready = queue->records.count / 2;
	}
	return NULL;
}

static void drop_given(struct perf_queue *queue)
{
	if (!queue->given)
		return;
	queue->records.count -= queue->given;
	memmove(queue->records.items, queue->records.items + queue->given,
		queue->records.count * sizeof(struct queued_record *));
	queue->given = queue->ready = 0;
}

struct dwfind_error *perf_queue_next(struct perf_queue *queue, perf_file_list *files,
				     struct perf_record *record)
{
	free(TAKE(queue->current));
	if (queue->given == queue->ready)
		drop_given(queue);
	while (!queue->ready && !queue->has_ended)
		TRY(read_more(queue, files));

	*record = (struct perf_record){0};
	if (queue->ready) {
		queue->current = queue->records.items[queue->given++];
		*record = queue->current->record;
		queue->held_bytes -= sizeof(*queue->current) + record->body.size;
	}
	return NULL;
}

void perf_queue_release(struct perf_queue *queue)
{
	for (size_t i = queue->given; i < queue->records.count; i++)
		free(queue->records.items[i]);
	free(queue->current);
	vector_release(&queue->records);
}
