#include "stack/frame_reader.h"

#include "stack/calls/clobbers.h"
#include "values/term.h"

enum {
	MAX_CALLEES = 1024, /* That are searched for the one which has a register. */
	VECTOR_SIZE = 16,
};

static bool read_kept(const struct trace *trace, const struct traced_frame *frame, uint64_t number,
		      uint64_t *value)
{
	uint64_t bit = slot_bit(trace->arch, number) & frame->known;
	if (bit)
		*value = trace->registers
				 .items[frame->first_register +
					(size_t)__builtin_popcountll(frame->known & (bit - 1))];
	return bit != 0;
}

static bool read_number(const struct frame_reader *reader, uint64_t address, uint64_t bits,
			uint64_t *number)
{
	struct memory memory = process_memory(reader->process);
	return bits > 0 && bits <= NUMBER_BITS && bits % 8 == 0 &&
	       memory_read_uint(&memory, reader->trace->arch, address, (unsigned)bits / 8, number);
}

/* Where the callee's CFI puts a register. It is undefined where that cannot be believed. */
static struct cfi_rule saved_by(const struct traced_frame *callee, uint64_t number)
{
	const struct rules *rules = &callee->place->rules;
	struct cfi_row row;
	if (!rules->fde || rules->trouble || rules->cfa.kind == CFI_UNSPECIFIED)
		return (struct cfi_rule){.kind = CFI_UNDEFINED};
	AUTO_ERROR struct dwfind_error *error =
		cfi_row_at(callee->place->module->image, frame_lookup_address(callee), &row);
	return error || !row.fde ? (struct cfi_rule){.kind = CFI_UNDEFINED}
				 : cfi_stated_rule(&row, (unsigned)number);
}

static const struct traced_frame *running_callee(const struct traced_frame *frame)
{
	do
		frame--;
	while (frame->frame.method == DWFIND_METHOD_TAIL_CALL);
	return frame;
}

/* Whether the frame's call, by all the code that it can run, leaves a register as it was. */
static bool is_untouched(const struct frame_reader *reader, const struct traced_frame *frame,
			 uint64_t number)
{
	struct process_reader *process = reader->process;
	struct clobbers clobbers;
	if (process->error || !frame_has_image(frame) || !frame_is_at_return(frame) ||
	    frame->frame.method == DWFIND_METHOD_TAIL_CALL || frame->frame.is_signal_trampoline ||
	    running_callee(frame)->frame.gap)
		return false;
	process->error = clobbers_before(&reader->trace->routines, frame->place, &clobbers);
	if (process->error)
		return false;
	return number < GENERAL_REGISTERS ? !(clobbers.general >> number & 1)
					  : !clobbers.has_others;
}

static bool read_general(const struct frame_reader *reader, uint64_t number, uint64_t *value)
{
	const struct traced_frame *frame = reader->frame;
	for (unsigned callees = 0; !read_kept(reader->trace, frame, number, value); callees++) {
		if (callees == MAX_CALLEES || number >= GENERAL_REGISTERS ||
		    !is_untouched(reader, frame, number))
			return false;
		frame = running_callee(frame);
	}
	return true;
}

/* The low 64 bits. No walk needs these registers, so they are traced back only on demand. */
static bool read_vector(const struct frame_reader *reader, uint64_t number, uint64_t *value)
{
	const struct trace *trace = reader->trace;
	const struct vector_layout *layout = &trace->arch->frames->core_vector_layout;
	uint64_t index = number - layout->first, cfa;
	const struct traced_frame *frame = reader->frame;
	if (index >= layout->count)
		return false;
	for (unsigned callees = 0; frame->frame.method != DWFIND_METHOD_REGISTERS; callees++) {
		if (callees == MAX_CALLEES ||
		    (frame->frame.method != DWFIND_METHOD_CFI &&
		     frame->frame.method != DWFIND_METHOD_LINK_REGISTER) ||
		    (!(layout->callee_saved >> index & 1) && !is_untouched(reader, frame, number)))
			return false;
		struct cfi_rule rule = saved_by(running_callee(frame), number);
		if (rule.kind == CFI_OFFSET)
			return read_kept(trace, frame, (uint64_t)trace->arch->stack_pointer,
					 &cfa) &&
			       read_number(reader, cfa + (uint64_t)rule.offset, NUMBER_BITS, value);
		if (rule.kind != CFI_UNSPECIFIED && rule.kind != CFI_SAME_VALUE)
			return false;
		frame = running_callee(frame);
	}
	struct cursor state = cursor_over(trace->thread.vector_state, trace->arch->big_endian);
	cursor_take(&state, layout->offset + index * VECTOR_SIZE);
	*value = cursor_u64(&state);
	return !state.failed;
}

/* The ABI places the program's block. Only the loader knows where it has put a library's. */
static bool find_thread_local(const struct frame_reader *reader, uint64_t offset, uint64_t *address)
{
	uint64_t end = reader->trace->thread_pointer;
	if (!end || !frame_has_image(reader->frame))
		return false;
	const struct image *image = reader->frame->place->module->image;
	GElf_Phdr block = image_segment(image, PT_TLS);
	if (!block.p_memsz || !image_is_executable(image))
		return false;
	/* For split DWARF, GCC gives the address in the block's template, not the offset. */
	bool is_in_template = offset - block.p_vaddr < block.p_memsz;
	uint64_t start = end - block.p_memsz;
	start -= (start - block.p_vaddr) % (block.p_align ?: 1);
	*address = start + offset - (is_in_template ? block.p_vaddr : 0);
	return is_in_template != (offset < block.p_memsz);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term's weight bounds it. */
bool frame_read_term(void *data, const struct dwfind_term *term, uint64_t *number)
{
	struct frame_reader *reader = data;
	const struct traced_frame *frame = reader->frame;
	uint64_t address;
	switch (term->kind) {
	case DWFIND_TERM_ADDRESS:
		*number = to_word(reader->trace->arch,
				  term->number + frame->frame.address - frame->place->address);
		return true;
	case DWFIND_TERM_REGISTER:
		return read_general(reader, term->number, number) ||
		       read_vector(reader, term->number, number);
	case DWFIND_TERM_LOAD:
		return frame_evaluate(reader, term->operands[0], &address) &&
		       read_number(reader, address, term->bits, number);
	case DWFIND_TERM_THREAD_ADDRESS:
		return frame_evaluate(reader, term->operands[0], &address) &&
		       find_thread_local(reader, address, number);
	case DWFIND_TERM_ENTRY_VALUE:
		return reader->entry_value &&
		       reader->entry_value(reader, term->operands[0], number);
	default:
		return false;
	}
}
