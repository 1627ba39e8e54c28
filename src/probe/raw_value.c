/* A fetch that the user wrote in the language of tracefs, whose rules it has to keep. */
#include "kernel/instruction_rules.h"
#include "probe/call_values.h"
#include "probe/exit_result.h"
#include "probe/globals.h"
#include "probe/raw_caveats.h"

#include <elf.h>

/* What the kernel's pt_regs offers, and DWARF has no number for. */
static const struct {
	uint16_t machine;
	const char *names;
} other_registers[] = {
	{EM_X86_64, " orig_ax "},
	{EM_386, " orig_ax ds es fs gs "},
	{EM_AARCH64, " pstate "},
	{EM_ARM, " cpsr ORIG_r0 "},
	{EM_PPC64, " nip msr ccr orig_gpr3 softe trap dar dsisr "},
	{EM_RISCV, " epc status badaddr cause orig_a0 "},
};

static bool is_other_register(const struct arch *arch, const struct fetch *fetch)
{
	size_t length = (size_t)fetch->name_length;
	for (size_t i = 0; i < COUNT_OF(other_registers); i++) {
		const char *names = other_registers[i].names;
		for (; other_registers[i].machine == arch->elf_machine && *names; names++)
			if (names[0] == ' ' && strncmp(names + 1, fetch->name, length) == 0 &&
			    names[1 + length] == ' ')
				return true;
	}
	return false;
}

static bool is_named(const char *name, const struct fetch *fetch)
{
	size_t length = (size_t)fetch->name_length;
	return strncmp(name, fetch->name, length) == 0 && name[length] == '\0';
}

static uint64_t register_number(const struct arch *arch, const struct fetch *fetch)
{
	for (size_t number = 0; number < arch->register_count; number++) {
		const struct arch_register *reg = arch_register(arch, number);
		if (reg && reg->tracefs && is_named(reg->tracefs + strlen("%"), fetch))
			return number;
	}
	return UINT64_MAX;
}

static struct dwfind_error *check_register(const struct site_scope *scope,
					   const struct fetch *fetch, struct value *value)
{
	const struct arch *arch = image_arch(scope_image(scope));
	if (!arch || is_other_register(arch, fetch) || register_number(arch, fetch) != UINT64_MAX)
		return NULL;
	const char *example = arch_register(arch, (uint64_t)arch->return_value)->tracefs;
	for (size_t number = 0; number < arch->register_count; number++) {
		const struct arch_register *reg = arch_register(arch, number);
		if (reg && reg->tracefs && is_named(reg->name, fetch))
			example = reg->tracefs;
	}
	return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			    "tracefs has no register %%%.*s on %s; its names are like %s",
			    fetch->name_length, fetch->name, arch->name, example);
}

static const char *base_refusal(const struct site_scope *scope, const struct fetch *fetch)
{
	bool is_uprobe = image_kind(scope_image(scope)) == IMAGE_PROGRAM;
	const struct site *site = scope->site;
	switch (fetch->base) {
	case FETCH_RETVAL:
		return scope->is_return ? NULL : "$retval needs a %return or an %exit probe";
	case FETCH_ARGUMENT:
		if (is_uprobe)
			return "a uprobe has no $argN; name the parameter or its register";
		return site->symbol &&
				       kernel_sees_entry(scope_image(scope), site->symbol->address,
							 site->address) &&
				       site->shown.kind != DWFIND_SITE_INLINE
			       ? NULL
			       : "$argN works only at the entry of a function that is not inlined";
	case FETCH_SYMBOL:
		return is_uprobe ? "a uprobe has no @SYMBOL; name the variable without the '@'"
				 : NULL;
	case FETCH_FILE_OFFSET:
		return is_uprobe ? NULL : "a kprobe has no @+OFFSET";
	default:
		return NULL;
	}
}

static const char *type_refusal(const struct fetch *fetch, struct fetch_type type)
{
	if (fetch->base == FETCH_COMM || fetch->base == FETCH_TEXT)
		return (type.format == FORMAT_DEFAULT || type.format == FORMAT_STRING) &&
				       !type.count
			       ? NULL
			       : "its only type is string";
	if (type.format == FORMAT_SYMBOL_STRING && fetch->base == FETCH_NUMBER &&
	    !fetch->load_count)
		return "symstr does not take a constant";
	return NULL;
}

/* For the casts "u", "s" and "x". */
static uint8_t natural_bits(const struct site_scope *scope, const struct fetch *fetch)
{
	const struct arch *arch = image_arch(scope_image(scope));
	uint64_t size = arch ? arch->address_size : sizeof(uint64_t);
	if (fetch->base == FETCH_RETVAL && fetch->load_count == 0 && scope->has_result_type) {
		struct type result = scope->result;
		if (type_is_integer(&result) && result.size < size &&
		    __builtin_popcountll(result.size) == 1)
			size = result.size;
	}
	return (uint8_t)(8 * size);
}

static const struct dwfind_term *base_term(const struct term_maker *maker,
					   const struct fetch *fetch)
{
	static const enum dwfind_term_kind kinds[] = {
		[FETCH_REGISTER] = DWFIND_TERM_REGISTER, [FETCH_RETVAL] = DWFIND_TERM_RESULT,
		[FETCH_ARGUMENT] = DWFIND_TERM_ARGUMENT, [FETCH_COMM] = DWFIND_TERM_COMMAND,
		[FETCH_NUMBER] = DWFIND_TERM_CONSTANT,	 [FETCH_ADDRESS] = DWFIND_TERM_CONSTANT,
		[FETCH_SYMBOL] = DWFIND_TERM_SYMBOL,
	};
	const struct arch *arch = maker->arch;
	if (!arch || fetch->base == FETCH_FILE_OFFSET)
		return term_missing(LOSS_UNSUPPORTED);
	if (fetch->base == FETCH_TEXT)
		return term_bytes(maker, (struct bytes){(const uint8_t *)fetch->name,
							(size_t)fetch->name_length});
	if (fetch->base == FETCH_STACK || fetch->base == FETCH_STACK_SLOT) {
		const struct dwfind_term *slot =
			term_add(maker, term_register(maker, (uint64_t)arch->stack_pointer),
				 fetch->number * arch->address_size);
		return fetch->base == FETCH_STACK ? slot
						  : term_load(maker, slot, word_bits(arch), false);
	}
	struct dwfind_term term = {.kind = kinds[fetch->base], .number = fetch->number};
	if (fetch->base == FETCH_REGISTER)
		term.number = register_number(arch, fetch);
	if (fetch->name &&
	    !(term.name = arena_strndup(maker->arena, fetch->name, (size_t)fetch->name_length)))
		return term_missing(LOSS_NO_MEMORY);
	return term_make(maker, term);
}

static void make_tree(const struct term_maker *maker, const struct dwfind_term *term,
		      struct fetch fetch, struct value *value)
{
	unsigned word = maker->arch ? word_bits(maker->arch) : NUMBER_BITS;
	bool is_in_place = fetch_type_is_in_place(value->declared);
	if (is_in_place && fetch.load_count == 0 && fetch.base != FETCH_COMM &&
	    fetch.base != FETCH_TEXT)
		fetch.load_count = 1;
	value->bits = is_in_place ? 0 : value->declared.bits ?: word;
	for (size_t i = 0; i < fetch.load_count; i++)
		term = term_load(maker, term_add(maker, term, (uint64_t)fetch.loads[i].offset),
				 i + 1 < fetch.load_count ? word : value->bits,
				 fetch.loads[i].is_user);
	value->term = fetch_type_apply(maker, &value->declared, term);
}

/* The kernel has no $retval at an exit, and no $argN at a call, so a tree stands in for them. */
static struct dwfind_error *find_stand_in(const struct site_scope *scope, const struct fetch *fetch,
					  const struct dwfind_term **term, const char **refusal)
{
	const struct dwfind_site *site = &scope->site->shown;
	if (fetch->base == FETCH_RETVAL && site->exit)
		return result_at_exit(scope, term, refusal);
	if (fetch->base == FETCH_ARGUMENT && site->call)
		*term = call_argument(scope, fetch->number, refusal);
	else
		*refusal = base_refusal(scope, fetch);
	return NULL;
}

struct dwfind_error *value_of_raw(const struct site_scope *scope,
				  const struct argument_request *request, struct value *value)
{
	struct fetch fetch;
	struct fetch_type type = request->cast;
	fetch_parse(request->expression, &fetch);
	if (type.format != FORMAT_DEFAULT && type.format < FORMAT_BIT_FIELD && type.bits == 0)
		type.bits = natural_bits(scope, &fetch);
	*value = (struct value){.declared = type,
				.is_result = fetch.base == FETCH_RETVAL && fetch.load_count == 0 &&
					     type.format == FORMAT_DEFAULT};
	const struct dwfind_term *stand_in = NULL;
	const char *refusal;
	TRY(find_stand_in(scope, &fetch, &stand_in, &refusal));
	make_tree(scope_maker(scope), stand_in ?: base_term(scope_maker(scope), &fetch), fetch,
		  value);
	TRY_ALLOC(term_loss(value->term) != LOSS_NO_MEMORY);

	refusal = refusal ?: type_refusal(&fetch, type);
	if (refusal)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED, "%s", refusal);
	if (fetch.base == FETCH_REGISTER)
		TRY(check_register(scope, &fetch, value));
	else if (fetch.base == FETCH_SYMBOL)
		TRY(global_check_symbol(scope, &fetch, value));
	else
		TRY(raw_add_caveat(scope, &fetch, value));
	return value->missing
		       ? NULL
		       : scope->source->backend->record(scope, stand_in ? NULL : request, value);
}
