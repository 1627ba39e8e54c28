#include "backends/trace/ring.h"

#include <kbuffer.h>
#include <stdio.h>
#include <tracefs.h>
#include <unistd.h>

enum {
	OTHER_FILES = 2, /* They come first among the files. */
};

struct cpu_buffer {
	unsigned number;
	int file;
	void *page;
	struct kbuffer *reader;
	const void *record; /* The next to be given; NULL where the page has no more. */
	unsigned long long time;
	bool follows_gap;
};

static struct dwfind_error *read_page(const struct ring *ring, struct cpu_buffer *cpu)
{
	while (!cpu->record) {
		ssize_t size = TEMP_FAILURE_RETRY(read(cpu->file, cpu->page, ring->page_size));
		if (size == 0 || (size < 0 && errno == EAGAIN))
			return NULL;
		if (size < 0 || kbuffer_load_subbuffer(cpu->reader, cpu->page) != 0)
			return error_new(DWFIND_ERROR_UNREADABLE,
					 "cannot read the trace buffer of CPU %u: %m", cpu->number);
		cpu->follows_gap |= kbuffer_missed_events(cpu->reader) != 0;
		cpu->record = kbuffer_read_event(cpu->reader, &cpu->time);
	}
	return NULL;
}

static void cpu_release(struct cpu_buffer *cpu)
{
	if (cpu->file >= 0)
		close(cpu->file);
	free(cpu->page);
	kbuffer_free(cpu->reader);
}

/* A CPU that has never been online has a folder, but no buffer. */
static struct dwfind_error *open_cpu(const struct trace_instance *instance, struct ring *ring,
				     unsigned number)
{
	char path[sizeof("per_cpu/cpu4294967295/trace_pipe_raw")];
	(void)snprintf(path, sizeof(path), "per_cpu/cpu%u/trace_pipe_raw", number);
	CLEANUP(cpu_release)
	struct cpu_buffer cpu = {
		number, .page = malloc(ring->page_size),
		.reader = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST),
		.file = tracefs_instance_file_open(instance->own, path,
						   O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
	if (cpu.file < 0 && errno != ENOENT && errno != ENODEV)
		return tracing_cannot_use(instance->name, path, errno);
	TRY_ALLOC(cpu.page && cpu.reader);
	if (cpu.file < 0 || (read(cpu.file, cpu.page, ring->page_size) < 0 && errno == ENODEV))
		return NULL;
	TRY(VECTOR_PUSH(&ring->files, (struct pollfd){cpu.file, POLLIN, 0}));
	TRY(VECTOR_PUSH(&ring->cpus, cpu));
	cpu.file = -1;
	cpu.page = NULL;
	cpu.reader = NULL;
	return NULL;
}

struct dwfind_error *ring_open(const struct trace_instance *instance, struct ring *ring)
{
	ring->page_size = (size_t)getpagesize();
	while (ring->files.count < OTHER_FILES)
		TRY(VECTOR_PUSH(&ring->files, (struct pollfd){-1, POLLIN, 0}));
	for (unsigned number = 0;; number++) {
		char path[sizeof("per_cpu/cpu4294967295")];
		(void)snprintf(path, sizeof(path), "per_cpu/cpu%u", number);
		if (!tracefs_dir_exists(instance->own, path))
			return VECTOR_RESERVE(&ring->ready, ring->cpus.count);
		TRY(open_cpu(instance, ring, number));
	}
}

bool ring_wait(struct ring *ring, const int others[2], bool for_records, int milliseconds)
{
	struct pollfd *files = ring->files.items;
	files[0].fd = others[0];
	files[1].fd = others[1];
	if (for_records && ring->ready.count)
		milliseconds = 0;
	return poll(files, for_records ? ring->files.count : OTHER_FILES, milliseconds) > 0 &&
	       (files[0].revents || files[1].revents);
}

/* A gap began just after the CPU's previous record, which is to say now. */
static uint64_t rank_of(const struct cpu_buffer *cpu)
{
	return cpu->follows_gap ? 0 : cpu->time;
}

static void sift_down(struct ring *ring, size_t at)
{
	struct cpu_buffer **heap = ring->ready.items;
	for (size_t child; (child = 2 * at + 1) < ring->ready.count; at = child) {
		child += child + 1 < ring->ready.count &&
			 rank_of(heap[child + 1]) < rank_of(heap[child]);
		if (rank_of(heap[at]) <= rank_of(heap[child]))
			return;
		struct cpu_buffer *parent = heap[at];
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static struct dwfind_error *pass_given(struct ring *ring)
{
	struct cpu_buffer *cpu = TAKE(ring->given);
	if (!cpu)
		return NULL;
	if (cpu->follows_gap)
		cpu->follows_gap = false;
	else
		cpu->record = kbuffer_next_event(cpu->reader, &cpu->time);
	struct dwfind_error *error = read_page(ring, cpu);
	if (!cpu->record)
		ring->ready.items[0] = ring->ready.items[--ring->ready.count];
	sift_down(ring, 0);
	return error;
}

struct dwfind_error *ring_advance(struct ring *ring, uint64_t horizon)
{
	TRY(pass_given(ring));
	ring->horizon = horizon;
	ring->ready.count = 0;
	VECTOR_FOREACH(cpu, &ring->cpus) {
		TRY(read_page(ring, cpu));
		if (cpu->record)
			ring->ready.items[ring->ready.count++] = cpu;
	}
	for (size_t at = ring->ready.count / 2; at-- > 0;)
		sift_down(ring, at);
	return NULL;
}

struct dwfind_error *ring_next(struct ring *ring, struct ring_record *record, bool *is_found)
{
	TRY(pass_given(ring));
	*is_found = ring->ready.count && rank_of(ring->ready.items[0]) <= ring->horizon;
	if (!*is_found)
		return NULL;
	struct cpu_buffer *cpu = ring->given = ring->ready.items[0];
	size_t size = cpu->follows_gap ? 0 : (size_t)kbuffer_event_size(cpu->reader);
	*record = (struct ring_record){{cpu->record, size}, cpu->time, cpu->number};
	return NULL;
}

uint64_t ring_count_lost(const struct ring *ring, const struct trace_instance *instance)
{
	static const char *const keys[] = {
		"\noverrun: ", "\ncommit overrun: ", "\ndropped events: "};
	uint64_t total = 0;
	VECTOR_FOREACH(cpu, &ring->cpus) {
		char path[sizeof("per_cpu/cpu4294967295/stats")];
		(void)snprintf(path, sizeof(path), "per_cpu/cpu%u/stats", cpu->number);
		AUTO_FREE char *text = tracefs_instance_file_read(instance->own, path, NULL);
		for (size_t i = 0; text && i < COUNT_OF(keys); i++)
			if (strstr(text, keys[i]))
				total +=
					strtoull(strstr(text, keys[i]) + strlen(keys[i]), NULL, 10);
	}
	return total;
}

void ring_release(struct ring *ring)
{
	VECTOR_FOREACH(cpu, &ring->cpus)
		cpu_release(cpu);
	vector_release(&ring->cpus);
	vector_release(&ring->ready);
	vector_release(&ring->files);
}
