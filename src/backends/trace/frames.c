#include "backends/trace/frames.h"

#include "dwarf/cfi/cfi.h"
#include "target/go_symbols.h"

#include <dwarf.h>
#include <elf.h>

enum {
	GOROUTINE_ON_X86_64 = 14,
	GOROUTINE_ON_ARM64 = 28,
	DEPTH_BITS = 6,
};

/* On x86-64, assembly need not keep the register. */
const struct dwfind_term *goroutine_at(const struct value_source *source, const struct site *site)
{
	const struct arch *arch = source->maker.arch;
	if (!arch || !site->tree || site->tree->language != DW_LANG_Go ||
	    (site->symbol && go_symbol_may_be_abi0(source->set->image, site->symbol)))
		return NULL;
	if (arch->elf_machine == EM_X86_64)
		return term_register(&source->maker, GOROUTINE_ON_X86_64);
	return arch->elf_machine == EM_AARCH64 ? term_register(&source->maker, GOROUTINE_ON_ARM64)
					       : NULL;
}

static struct dwfind_error *find_cfa(const struct value_source *source, const struct site *site,
				     bool is_return, const struct dwfind_term **cfa)
{
	const struct term_maker *maker = &source->maker;
	const struct dwfind_term *stack =
		term_register(maker, (uint64_t)maker->arch->stack_pointer);
	bool is_at_start = site->symbol && site->symbol->address == site->address &&
			   site->instance && site->instance->kind == INSTANCE_COPY &&
			   site->instance->symbol == site->symbol;
	if (is_return || is_at_start) {
		*cfa = term_add(maker, stack,
				is_return ? 0 : (uint64_t)maker->arch->entry_cfa_offset);
		return NULL;
	}
	struct cfi_row row;
	AUTO_ERROR struct dwfind_error *error = cfi_row_at(source->set->image, site->address, &row);
	if (!error && row.fde && row.cfa.kind == CFI_REGISTER)
		*cfa = term_add(maker, term_register(maker, (uint64_t)row.cfa.source),
				(uint64_t)row.cfa.offset);
	return take_if_fatal(&error);
}

struct dwfind_error *frame_at(const struct value_source *source, const struct site *site,
			      bool is_return, const struct dwfind_term **frame)
{
	const struct term_maker *maker = &source->maker;
	const struct dwfind_term *term = NULL, *goroutine = goroutine_at(source, site);
	if (maker->arch)
		TRY(find_cfa(source, site, is_return, &term));
	/* Go moves a stack that grows. A goroutine starts with the two ends of its own. */
	if (term && goroutine)
		term = term_operate(maker, DWFIND_TERM_SUBTRACT, term,
				    term_load(maker,
					      term_add(maker, goroutine, maker->arch->address_size),
					      word_bits(maker->arch), false));
	/* A function may be inlined into itself, and then shares its frame. */
	uint64_t depth = 1;
	for (const struct dwfind_caller *caller = site->shown.callers; caller;
	     caller = caller->next)
		depth += compare_strings(caller->function, site->shown.function) == 0;
	if (term)
		term = term_add(maker,
				term_with_constant(maker, DWFIND_TERM_SHIFT_LEFT, term, DEPTH_BITS),
				-depth);
	*frame = term && !term_first_loss(term) ? term : NULL;
	return NULL;
}
