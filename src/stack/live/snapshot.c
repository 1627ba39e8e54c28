#include "stack/live/snapshot.h"

#include "stack/live/refusal.h"
#include "target/files.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
	MAX_ATTEMPTS = 4,
	RETRY_MICROSECONDS = 10000,
	SPARE_THREADS = 64,
	SPARE_MAPS_SIZE = 64 << 10,
	SPARE_MEMORY_SIZE = 16 << 20,
	USUAL_STACK_SIZE = 8 << 10,
};

void snapshot_release(struct snapshot *snapshot)
{
	vector_release(&snapshot->stop.threads);
	vector_release(&snapshot->stop.copies);
	vector_release(&snapshot->stop.memory);
	vector_release(&snapshot->stop.maps);
	vector_release(&snapshot->mappings);
	vector_release(&snapshot->copies);
	*snapshot = (struct snapshot){0};
}

/* The process may grow meanwhile, so each attempt leaves more to spare. */
static struct dwfind_error *make_room(struct stop *stop, size_t threads, size_t maps_size,
				      unsigned attempt)
{
	size_t most_threads = (threads + SPARE_THREADS) << attempt;
	size_t memory_size = most_threads * STACK_SHARE + SPARE_MEMORY_SIZE;
	VECTOR_FOREACH(range, &stop->wanted)
		memory_size += range->high - range->low;
	TRY(VECTOR_RESERVE(&stop->threads, most_threads));
	TRY(VECTOR_RESERVE(&stop->copies, stop->threads.capacity + stop->wanted.count));
	TRY(VECTOR_RESERVE(&stop->memory, memory_size));
	TRY(VECTOR_RESERVE(&stop->maps, (maps_size + SPARE_MAPS_SIZE) << attempt));
	/* Faults on new pages would take longer than the copying. */
	memset(stop->memory.items, 0, (threads + 1) * USUAL_STACK_SIZE);
	memset(stop->maps.items, 0, maps_size);
	return NULL;
}

static struct dwfind_error *open_in_proc(struct process *process, const char *folder,
					 const char *name, int *fd)
{
	const char *path = arena_printf(&process->arena, "%s/%s", folder, name);
	TRY_ALLOC(path);
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	return *fd < 0 ? error_new(DWFIND_ERROR_UNREADABLE, "cannot open %s: %m", path) : NULL;
}

static struct dwfind_error *try_stop(struct process *process, unsigned attempt, struct stop *stop)
{
	AUTO_VECTOR process_mapping_list mappings = {0};
	AUTO_CLOSE int task_folder = -1;
	AUTO_CLOSE int maps_file = -1;
	char *maps;
	pid_t threads;
	TRY(process_read_file(process, "maps", &maps));
	TRY(process_status_number(process, "Threads", &threads));
	TRY(make_room(stop, (size_t)threads, strlen(maps), attempt));
	TRY(process_parse_maps(maps, &mappings));
	TRY(open_in_proc(process, process->folder, "task", &task_folder));
	TRY(open_in_proc(process, process->folder, "maps", &maps_file));
	stop->task_folder = task_folder;
	stop->maps_file = maps_file;
	stop->mappings = &mappings;
	struct dwfind_error *error = stop_and_copy(stop);
	stop->mappings = NULL;
	return error;
}

static struct dwfind_error *index_copies(struct snapshot *snapshot)
{
	struct stop *stop = &snapshot->stop;
	size_t living = 0;
	VECTOR_FOREACH(thread, &stop->threads)
		if (thread->state != THREAD_GONE)
			stop->threads.items[living++] = *thread;
	stop->threads.count = living;
	if (!living)
		return error_new(DWFIND_ERROR_UNREADABLE, "it has ended");
	stop->maps.items[stop->maps.count] = '\0';
	TRY(process_parse_maps(stop->maps.items, &snapshot->mappings));
	for (size_t i = 0; i < stop->copies.count; i++) {
		const struct copied_memory *copy = &stop->copies.items[i];
		TRY(range_index_add(&snapshot->copies,
				    (struct range){copy->address, copy->address + copy->bytes.size},
				    i));
	}
	return range_index_finish(&snapshot->copies);
}

struct dwfind_error *snapshot_take(struct process *process, const struct arch *arch,
				   struct range_span wanted, struct snapshot *snapshot)
{
	struct stop *stop = &snapshot->stop;
	for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		/* A refusal may be for another tool's brief look. */
		if (stop->outcome == STOP_REFUSED)
			usleep(RETRY_MICROSECONDS);
		snapshot_release(snapshot);
		*stop = (struct stop){.arch = arch, .wanted = wanted};
		TRY(try_stop(process, attempt, stop));
		if (stop->outcome == STOP_UNFINISHED)
			return error_new(
				DWFIND_ERROR_UNREADABLE,
				"it was let go unread: the helper that stops it was killed, or "
				"took over %d seconds",
				STOP_SECONDS);
		/* The maps that were opened before an execve() are empty after it. */
		if (stop->outcome == STOP_DONE && stop->maps.count)
			return index_copies(snapshot);
	}
	if (stop->outcome == STOP_REFUSED)
		return explain_refusal(stop);
	return error_new(DWFIND_ERROR_UNREADABLE,
			 stop->outcome == STOP_DONE ? "it has ended"
						    : "it starts threads or maps memory too fast");
}

bool snapshot_read(const struct snapshot *snapshot, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0; done < size;) {
		const struct indexed_range *range =
			range_index_next(&snapshot->copies, address + done, NULL);
		if (!range)
			return false;
		const uint8_t *copy = snapshot->stop.copies.items[range->item].bytes.data;
		size_t part = MIN(size - done, range->high - (address + done));
		memcpy((uint8_t *)buffer + done, copy + (address + done - range->low), part);
		done += part;
	}
	return true;
}
