/* Tells a core from a recording, and hands out its stacks. */
#include "base/options.h"
#include "stack/perf/perf_folder.h"
#include "stack/sources.h"
#include "stack/summary.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	COPY_BUFFER_SIZE = 64 << 10,
};

struct dwfind_stack_reader {
	struct stack_input input;
	struct trace trace;
	FILE *copy; /* Of an input that must be seekable and is not. */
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

static struct dwfind_error *make_seekable(struct dwfind_stack_reader *reader)
{
	struct stack_input *input = &reader->input;
	if (lseek(input->fd, 0, SEEK_CUR) == (off_t)sizeof(input->head))
		return NULL;
	AUTO_FREE char *buffer = malloc(COPY_BUFFER_SIZE);
	TRY_ALLOC(buffer);
	ssize_t size = sizeof(input->head);
	memcpy(buffer, input->head, sizeof(input->head));
	reader->copy = tmpfile();
	while (reader->copy && size > 0 && fwrite(buffer, (size_t)size, 1, reader->copy) == 1)
		size = TEMP_FAILURE_RETRY(read(input->fd, buffer, COPY_BUFFER_SIZE));
	if (size != 0 || fflush(reader->copy) != 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it cannot be copied to a temporary file: %m");
	input->fd = fileno(reader->copy);
	return NULL;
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
	if (is_perf_head(input->head))
		reader->source = &recording_source;
	else if (memcmp(input->head, ELFMAG, SELFMAG) == 0)
		reader->source = &core_source;
	else
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it is neither a core nor a perf recording; if it is compressed, "
				 "pipe it in unpacked");
	if (!is_perf_pipe_head(input->head))
		TRY(make_seekable(reader));
	return reader->source->open(input, &reader->state);
}

static struct dwfind_error *start(struct dwfind_stack_reader *reader, const char *name,
				  const struct dwfind_stack_options *options)
{
	struct modules *modules = &reader->trace.places.modules;
	struct dwfind_stack_options known;
	TRY(OPTIONS_READ(&known, options));
	reader->trace.places.no_inlines = known.no_inlines;
	if (known.program)
		TRY(dwfind_target_open(modules->context, known.program, &modules->program));
	if (known.kernel)
		TRY(dwfind_target_open_kernel(modules->context, known.kernel, &modules->kernel));
	TRY_ALLOC(reader->input.name = arena_strdup(&modules->arena, name));
	return error_prefix(open_input(reader), "%s", name);
}

struct dwfind_error *dwfind_stack_reader_open(struct dwfind_context *context, int fd,
					      const char *name,
					      const struct dwfind_stack_options *options,
					      struct dwfind_stack_reader **opened)
{
	struct dwfind_stack_reader *reader;
	TRY_ALLOC(reader = calloc(1, sizeof(*reader)));
	reader->input = (struct stack_input){.fd = fd, .folder = -1, .trace = &reader->trace};
	reader->trace.places.modules.context = context;
	struct dwfind_error *error = start(reader, name, options);
	if (error)
		dwfind_stack_reader_close(reader);
	*opened = error ? NULL : reader;
	return error;
}

void dwfind_stack_reader_close(struct dwfind_stack_reader *reader)
{
	if (!reader)
		return;
	if (reader->state)
		reader->source->close(reader->state);
	trace_release(&reader->trace);
	if (reader->copy)
		(void)fclose(reader->copy);
	if (reader->input.folder >= 0)
		close(reader->input.fd);
	free(reader);
}

struct dwfind_error *dwfind_stack_reader_next(struct dwfind_stack_reader *reader,
					      const struct dwfind_sample **sample)
{
	*sample = NULL;
	if (reader->has_ended)
		return NULL;
	reader->sample = (struct dwfind_sample){0};
	TRY(error_prefix(reader->source->next(reader->state, &reader->sample), "%s",
			 reader->input.name));
	reader->has_ended = !reader->sample.stack;
	if (reader->has_ended)
		return summarize_troubles(&reader->trace, reader->input.fd);
	*sample = &reader->sample;
	return NULL;
}
