#include "stack/perf/perf_order.h"

#include "stack/perf/perf_sample.h"

#include <sys/param.h>

enum {
	/* Past this the older half is let go, in case the input has no rounds. */
	MAX_HELD_BYTES = 256 << 20,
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
	queue->newest_time = MAX(queue->newest_time, time);
	return NULL;
}

static void release_until(struct perf_queue *queue, uint64_t time)
{
	VECTOR_SORT(&queue->records, compare_records);
	queue->ready =
		PARTITION_POINT(i, queue->records.count, queue->records.items[i]->time <= time);
}

static struct dwfind_error *read_record(struct perf_queue *queue, struct perf_file *file)
{
	struct perf_record record;
	TRY(perf_file_next(file, &record));
	if (!record.type) {
		queue->has_ended = true;
		release_until(queue, UINT64_MAX);
	} else if (record.type == RECORD_FINISHED_ROUND) {
		release_until(queue, queue->newest_time_of_last_round);
		queue->newest_time_of_last_round = queue->newest_time;
	} else {
		TRY(hold(queue, &record, perf_record_time(&file->header, &record)));
	}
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

struct dwfind_error *perf_queue_next(struct perf_queue *queue, struct perf_file *file,
				     struct perf_record *record)
{
	free(TAKE(queue->current));
	if (queue->given == queue->ready)
		drop_given(queue);
	while (!queue->ready && !queue->has_ended)
		TRY(read_record(queue, file));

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
