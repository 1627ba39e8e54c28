/* Tells a core from a recording, and hands out its stacks. */
#include "base/options.h"
#include "stack/core_file.h"
#include "stack/input_copy.h"
#include "stack/perf/perf_folder.h"
#include "stack/sources.h"
#include "stack/summary.h"
#include "stack/values/frame_values.h"
#include "target/files.h"
#include "target/inflate_stream.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct dwfind_stack_reader {
	struct stack_input input;
	struct trace trace;
	struct frame_values values;
	int given; /* The input's file, where its `fd` is now that of a copy; else -1. */
	const struct stack_source *source;
	void *state;
	struct dwfind_sample sample;
	bool has_ended;
};

static struct dwfind_error *read_head(struct stack_input *input)
{
	for (size_t used = 0; used < sizeof(input->head);) {
		ssize_t size = TEMP_FAILURE_RETRY(
			read(input->fd, input->head + used, sizeof(input->head) - used));
		if (size < 0)
			return error_new(DWFIND_ERROR_UNREADABLE, "%m");
		if (size == 0)
			return error_new(DWFIND_ERROR_UNREADABLE,
					 "it is %s, so neither a core nor a perf recording",
					 used ? "too short" : "empty");
		used += (size_t)size;
	}
	return NULL;
}

static bool starts_as(struct bytes head, const char *magic)
{
	return head.size >= strlen(magic) && memcmp(head.data, magic, strlen(magic)) == 0;
}

static struct dwfind_error *check_head(struct bytes head)
{
	if (starts_as(head, ELFMAG) || (head.size >= PERF_HEAD_SIZE && is_perf_head(head.data)))
		return NULL;
	if (starts_as(head, "KDUMP   ") || starts_as(head, "DISKDUMP") ||
	    starts_as(head, "makedumpfile"))
		return core_refuse_kernel();
	return error_new(DWFIND_ERROR_UNREADABLE, "it is neither a core nor a perf recording%s",
			 head.size ? "" : ", or is cut off");
}

static struct dwfind_error *make_readable(struct dwfind_stack_reader *reader)
{
	struct stack_input *input = &reader->input;
	struct bytes head = {input->head, sizeof(input->head)};
	if (!is_inflatable(head) &&
	    (is_perf_pipe_head(input->head) || lseek(input->fd, 0, SEEK_CUR) == (off_t)head.size))
		return check_head(head);
	reader->given = input->fd;
	input->fd = -1;
	TRY(input_copy(reader->given, head, check_head, &input->fd));
	return read_head(input);
}

static struct dwfind_error *enter_folder(struct stack_input *input)
{
	struct stat status;
	if (fstat(input->fd, &status) != 0 || !S_ISDIR(status.st_mode))
		return NULL;
	int folder = input->fd;
	TRY(error_prefix(perf_folder_open_file(folder, PERF_FOLDER_RECORDING, &input->fd),
			 "it is a folder, but no perf recording"));
	input->folder = folder;
	return NULL;
}

static struct dwfind_error *open_input(struct dwfind_stack_reader *reader)
{
	struct stack_input *input = &reader->input;
	TRY(enter_folder(input));
	TRY(read_head(input));
	TRY(make_readable(reader));
	reader->source = is_perf_head(input->head) ? &recording_source : &core_source;
	return reader->source->open(input, &reader->state);
}

static struct dwfind_error *start(struct dwfind_stack_reader *reader, const char *name,
				  const struct dwfind_stack_options *options)
{
	struct modules *modules = &reader->trace.places.modules;
	struct dwfind_stack_options known;
	TRY(OPTIONS_READ(&known, options));
	reader->trace.places.no_inlines = known.no_inlines;
	if (reader->input.pid && (known.program || known.kernel))
		return error_new(DWFIND_ERROR_USAGE, "a running process names its own files");
	if (known.program)
		TRY(dwfind_target_open(modules->context, known.program, &modules->program));
	if (known.kernel)
		TRY(dwfind_target_open_kernel(modules->context, known.kernel, &modules->kernel));
	TRY_ALLOC(reader->input.name = arena_strdup(&modules->arena, name));
	if (!reader->input.pid)
		return error_prefix(open_input(reader), "%s", name);
	reader->source = &live_source;
	return live_source.open(&reader->input, &reader->state);
}

static struct dwfind_error *new_reader(struct dwfind_context *context, int fd, pid_t pid,
				       const char *name, const struct dwfind_stack_options *options,
				       struct dwfind_stack_reader **opened)
{
	struct dwfind_stack_reader *reader;
	TRY_ALLOC(reader = calloc(1, sizeof(*reader)));
	reader->input =
		(struct stack_input){.fd = fd, .folder = -1, .pid = pid, .trace = &reader->trace};
	reader->given = -1;
	reader->trace.places.modules.context = context;
	struct dwfind_error *error = start(reader, name, options);
	if (error)
		dwfind_stack_reader_close(reader);
	*opened = error ? NULL : reader;
	return error;
}

struct dwfind_error *dwfind_stack_reader_open(struct dwfind_context *context, int fd,
					      const char *name,
					      const struct dwfind_stack_options *options,
					      struct dwfind_stack_reader **opened)
{
	return new_reader(context, fd, 0, name, options, opened);
}

struct dwfind_error *dwfind_stack_reader_open_process(struct dwfind_context *context, pid_t pid,
						      const struct dwfind_stack_options *options,
						      struct dwfind_stack_reader **opened)
{
	char name[sizeof("process 2147483647")];
	if (pid <= 0)
		return error_new(DWFIND_ERROR_USAGE, "%d is not the ID of a process", pid);
	snprintf(name, sizeof(name), "process %d", pid);
	return new_reader(context, -1, pid, name, options, opened);
}

void dwfind_stack_reader_close(struct dwfind_stack_reader *reader)
{
	if (!reader)
		return;
	if (reader->state)
		reader->source->close(reader->state);
	frame_values_release(&reader->values);
	trace_release(&reader->trace);
	if (reader->given >= 0 || reader->input.folder >= 0)
		close_pointee(&reader->input.fd);
	if (reader->input.folder >= 0)
		close_pointee(&reader->given);
	free(reader);
}

struct dwfind_error *dwfind_stack_reader_next(struct dwfind_stack_reader *reader,
					      const struct dwfind_sample **sample)
{
	*sample = NULL;
	if (reader->has_ended)
		return NULL;
	reader->sample = (struct dwfind_sample){0};
	reader->trace.stack.frame_count = 0;
	TRY(error_prefix(reader->source->next(reader->state, &reader->sample), "%s",
			 reader->input.name));
	reader->has_ended = !reader->sample.stack;
	if (reader->has_ended)
		return summarize_troubles(&reader->trace,
					  reader->given >= 0 ? reader->given : reader->input.fd);
	*sample = &reader->sample;
	return NULL;
}

struct dwfind_error *dwfind_stack_reader_values(struct dwfind_stack_reader *reader, size_t frame,
						const struct dwfind_code *code,
						const struct dwfind_frame_values **values)
{
	return frame_values_read(&reader->values, &reader->trace, frame, code, values);
}
