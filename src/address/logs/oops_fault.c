#include "address/logs/oops_fault.h"

#include "address/logs/oops_code.h"
#include "base/text.h"

#define CODE_LABEL "Code: "

enum {
	LONGEST_DUMP = 24, /* In lines, with room for others in between. */
};

static bool has_any(const char *record, const char *const *texts)
{
	while (*texts && !strstr(record, *texts))
		texts++;
	return *texts;
}

#define HAS_ANY(record, ...) has_any((record), (const char *const[]){__VA_ARGS__, NULL})

/* 32-bit Arm repeats its program counter, as "pc : [<c0008000>]". */
static bool starts_dump(const char *record)
{
	return HAS_ANY(record, "RIP: ", "EIP: ", "pc : ", "PC is at ", "NIP [") &&
	       !strstr(record, "pc : [<");
}

/* x86 also dumps a program's code, which need not be in the kernel's instruction set. */
static bool is_of_program(const char *record)
{
	return HAS_ANY(record, "RIP: 0033:", "RIP: 0023:", "EIP: 0xb", "]: segfault at ",
		       "traps: ");
}

/* Two processors that dump at once mix their lines, and then nothing tells whose a line is. */
static void start_dump(struct oops_fault *fault, const struct query_place *counter)
{
	bool is_mixed = fault->lines_left > 0;
	*fault = (struct oops_fault){.lines_left = LONGEST_DUMP};
	if (!is_mixed)
		fault->counter = *counter;
}

static struct dwfind_error *read_registers(struct oops_fault *fault, const struct arch *arch,
					   const char *record, struct arena *arena,
					   struct dwfind_oops_detail *detail)
{
	const char *first = register_dump_read(&fault->registers, arch, record);
	fault->lines_left = fault->registers.is_complete ? 0 : fault->lines_left - 1;
	if (!fault->registers.is_complete || fault->registers.has_repeat || !fault->counter.image ||
	    !detail)
		return NULL;
	detail->lead = (size_t)(first - record);
	return register_dump_variables(&fault->registers, &fault->counter, arena,
				       &detail->variables);
}

struct dwfind_error *oops_fault_read(struct oops_fault *fault, struct image *kernel,
				     const char *record, const struct query_place *counter,
				     struct arena *arena, struct dwfind_oops_detail *detail)
{
	const char *code = strstr(record, CODE_LABEL);
	if (is_of_program(record)) {
		*fault = (struct oops_fault){.is_in_program = true};
	} else if (starts_dump(record)) {
		start_dump(fault, counter);
	} else if (HAS_ANY(record, "---[ end ")) {
		*fault = (struct oops_fault){0};
	} else if (HAS_ANY(record, "Call Trace:", "Call trace:")) {
		fault->lines_left = 0;
	} else if (code && detail && !fault->is_in_program) {
		detail->lead = (size_t)(code - record);
		return oops_disassemble(code + strlen(CODE_LABEL), kernel, &fault->counter, arena,
					&detail->instructions);
	} else if (fault->lines_left > 0 && image_arch(kernel)) {
		return read_registers(fault, image_arch(kernel), record, arena, detail);
	}
	return NULL;
}
