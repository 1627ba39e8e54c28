#include "harness.h"

#include "target/target_private.h"

#include <dwfind/cfi.h>
#include <dwfind/listing.h>
#include <dwfind/logs.h>
#include <dwfind/probe.h>
#include <dwfind/stack.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	WINDOW_SIZE = 32,
	ONE_SHIFT_IN = 32,
	FRAMES_WITH_VALUES = 64,
};

size_t mutate_in_place(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	if (size < WINDOW_SIZE || seed % ONE_SHIFT_IN == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	size_t start = seed / ONE_SHIFT_IN % (size - WINDOW_SIZE + 1);
	LLVMFuzzerMutate(data + start, WINDOW_SIZE, WINDOW_SIZE);
	return size;
}

void touch(const char *string)
{
	volatile size_t length = string ? strlen(string) : 0;
	(void)length;
}

bool succeeds(struct dwfind_error *error)
{
	if (!error)
		return true;
	touch(dwfind_error_message(error));
	dwfind_error_free(error);
	return false;
}

void require(struct dwfind_error *error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", dwfind_error_message(error));
}

static void touch_message(void *data, enum dwfind_message_level level, const char *text)
{
	(void)data;
	(void)level;
	touch(text);
}

struct dwfind_context *new_context(void)
{
	struct dwfind_context *context;
	require(dwfind_context_new(&context));
	dwfind_context_on_message(context, touch_message, NULL);
	dwfind_context_set_jobs(context, 1);
	dwfind_context_set_cache(context, false);
	return context;
}

struct input_file input_file_of(struct bytes bytes)
{
	static int fd = -1;
	static char path[sizeof("/proc/self/fd/2147483647")];
	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	if (pwrite(fd, bytes.data, bytes.size, 0) != (ssize_t)bytes.size ||
	    ftruncate(fd, (off_t)bytes.size) != 0 || lseek(fd, 0, SEEK_SET) != 0)
		err(EXIT_FAILURE, "cannot write the input");
	return (struct input_file){fd, path};
}

void ask_lines(struct dwfind_target *target, const char *lines)
{
	struct dwfind_listings *listings;
	if (!succeeds(dwfind_list_lines(target, lines, &listings)))
		return;
	for (size_t i = 0; i < listings->count; i++) {
		touch(listings->items[i]->function);
		touch(listings->items[i]->file);
	}
	dwfind_listings_free(listings);
}

void ask_sites(struct dwfind_target *target, const char *point)
{
	struct dwfind_sites *sites;
	if (!succeeds(dwfind_find_sites(target, point, NULL, &sites)))
		return;
	for (size_t i = 0; i < sites->count; i++) {
		const struct dwfind_site *site = sites->items[i];
		touch(site->function);
		touch(site->symbol);
		touch(site->file);
		for (const struct dwfind_caller *next = site->callers; next; next = next->next)
			touch(next->function);
	}
	dwfind_sites_free(sites);
}

void ask_probe(struct dwfind_target *target, const char *text)
{
	struct dwfind_probe *probe;
	if (!succeeds(dwfind_define_probe(target, text, NULL, &probe)))
		return;
	for (size_t i = 0; i < probe->count; i++)
		if (strchr(probe->items[i]->line, '\n'))
			errx(EXIT_FAILURE, "a definition has two lines: %s", probe->items[i]->line);
	AUTO_FREE char *program = NULL;
	if (succeeds(dwfind_probe_to_bpftrace(probe, &program)))
		touch(program);
	dwfind_probe_free(probe);
}

void ask_address(struct dwfind_target *target, const char *query)
{
	struct dwfind_addresses *addresses;
	if (!succeeds(dwfind_resolve_queries(target, &query, 1, NULL, &addresses)))
		return;
	const struct dwfind_source_frame *frame = addresses->items[0]->frames;
	for (; frame; frame = frame->next) {
		touch(frame->function);
		touch(frame->file);
	}
	dwfind_addresses_free(addresses);
}

void ask_cfi(struct dwfind_target *target, const char *query)
{
	struct dwfind_cfi_rows *rows;
	if (succeeds(dwfind_find_cfi(target, query, NULL, &rows)))
		dwfind_cfi_rows_free(rows);
}

static void ask_values(struct dwfind_stack_reader *reader, const struct dwfind_stack *stack)
{
	const struct dwfind_frame_values *values;
	for (size_t i = 0; i < stack->frame_count && i < FRAMES_WITH_VALUES; i++)
		for (const struct dwfind_code *code = stack->frames[i]->code; code;
		     code = code->inlined_into)
			if (succeeds(dwfind_stack_reader_values(reader, i, code, &values)))
				for (const struct dwfind_shown *each = values->first; each;
				     each = each->next)
					touch(each->text);
}

void ask_stacks(struct bytes input, const char *program)
{
	struct dwfind_context *context = new_context();
	const struct dwfind_stack_options options = {.size = sizeof(options), .program = program};
	struct dwfind_stack_reader *reader;
	/* With any sysroot, the made-up IDs in an input lead to no process of this machine. */
	require(dwfind_context_set_sysroot(context, "/"));
	int fd = input_file_of(input).fd;
	if (succeeds(dwfind_stack_reader_open(context, fd, "input", &options, &reader))) {
		const struct dwfind_sample *sample;
		while (succeeds(dwfind_stack_reader_next(reader, &sample)) && sample) {
			touch(sample->command);
			touch(sample->event);
			ask_values(reader, sample->stack);
		}
		dwfind_stack_reader_close(reader);
	}
	dwfind_context_free(context);
}

void ask_of_image(struct bytes input, void (*ask)(struct dwfind_target *target))
{
	struct dwfind_context *context = new_context();
	struct image *image;
	/* On the heap, where a read past its end is noticed. */
	if (succeeds(image_open_memory(context, "./input", input, &image))) {
		struct dwfind_target *target;
		require(target_of_image(image, TARGET_FILE, &target));
		ask(target);
		dwfind_target_close(target);
	}
	dwfind_context_free(context);
}

static void touch_details(const struct dwfind_oops_detail *detail)
{
	for (; detail; detail = detail->next) {
		for (const struct dwfind_oops_instruction *each = detail->instructions; each;
		     each = each->next)
			touch(each->text);
		for (const struct dwfind_oops_variable *each = detail->variables; each;
		     each = each->next)
			touch(each->value->name);
	}
}

void ask_oops(struct dwfind_target *target, char *log)
{
	struct dwfind_oops *oops;
	if (!succeeds(dwfind_oops_new(target, &oops)))
		return;
	for (const char *line; (line = strsep(&log, "\n"));) {
		struct dwfind_addresses *addresses;
		const struct dwfind_oops_detail *details;
		if (!succeeds(dwfind_oops_read_details(oops, line, &addresses, &details)))
			continue;
		for (size_t i = 0; i < addresses->count; i++)
			touch(line + addresses->items[i]->query_end);
		touch_details(details);
		dwfind_addresses_free(addresses);
	}
	dwfind_oops_free(oops);
}
