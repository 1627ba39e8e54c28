/*
 * Walks its own stack through the public API. Prints the return addresses as the compiler gives
 * them, then the frames, then the end. The argument is how many bytes of stack may be read.
 */
#include <dwfind/unwind.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define KEEP __attribute__((noinline))

enum {
	DWARF_RBP = 6,
	DWARF_RSP = 7,
};

static struct dwfind_unwinder *unwinder;
static uint64_t readable_size;
static volatile int sink;

static void check(struct dwfind_error *error)
{
	if (error) {
		puts(dwfind_error_message(error));
		exit(EXIT_FAILURE);
	}
}

static void map_own_files(void)
{
	char line[BUFSIZ], path[BUFSIZ], permissions[sizeof("r-xp")];
	uint64_t start, end, offset;
	FILE *maps = fopen("/proc/self/maps", "re");
	if (!maps)
		exit(EXIT_FAILURE);
	while (fgets(line, sizeof(line), maps))
		/* NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers. */
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %[^\n]", &start,
			   &end, permissions, &offset, path) == 5 &&
		    strchr(permissions, 'x'))
			check(dwfind_unwinder_map(unwinder, path, start, end, offset));
	(void)fclose(maps);
}

static bool read_stack(void *data, uint64_t address, void *buffer, size_t size)
{
	if (address - *(const uint64_t *)data + size > readable_size)
		return false;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	memcpy(buffer, (const void *)(uintptr_t)address, size);
	return true;
}

KEEP static void print_own_stack(void)
{
	ucontext_t context;
	printf("returns to %p\n", __builtin_return_address(0));
	getcontext(&context);
	const greg_t *saved = context.uc_mcontext.gregs;
	uint64_t values[] = {(uint64_t)saved[REG_RSP], (uint64_t)saved[REG_RBP]};
	struct dwfind_thread_state state = {
		.size = sizeof(state),
		.pc = (uint64_t)saved[REG_RIP],
		.register_count = 2,
		.register_numbers = (const unsigned[]){DWARF_RSP, DWARF_RBP},
		.register_values = values,
		.read_memory = read_stack,
		.data = &values[0],
	};
	const struct dwfind_stack *stack;
	check(dwfind_unwind(unwinder, &state, &stack));
	for (size_t i = 0; i < stack->frame_count; i++) {
		const struct dwfind_frame *frame = stack->frames[i];
		printf("frame 0x%" PRIx64 " %s %s\n", frame->address,
		       dwfind_frame_method_name(frame->method),
		       frame->code->function ? frame->code->function : "??");
		const struct dwfind_frame_values *found;
		check(dwfind_unwinder_values(unwinder, i, frame->code, &found));
		for (const struct dwfind_shown *each = found->first; each; each = each->next)
			if (each->kind == DWFIND_SHOWN_SIGNED)
				printf("value %s %" PRIu64 "\n", each->name, each->number);
	}
	printf("end %s\n", dwfind_stack_reason_name(stack->end));
}

KEEP static void recurse(int depth)
{
	volatile int level = depth;
	printf("returns to %p\n", __builtin_return_address(0));
	if (depth)
		recurse(depth - 1);
	else
		print_own_stack();
	sink += level;
}

int main(int argc, char **argv)
{
	struct dwfind_context *context;
	readable_size = strtoull(argv[argc - 1], NULL, 0);
	check(dwfind_context_new(&context));
	check(dwfind_unwinder_new(context, &unwinder));
	map_own_files();
	recurse(argc);
	dwfind_unwinder_free(unwinder);
	dwfind_context_free(context);
	return 0;
}
