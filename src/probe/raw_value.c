/* A fetch that the user wrote: passed on, once it is clear that the kernel will take it. */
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

static struct dwfind_error *check_register(const struct site_scope *scope,
					   const struct fetch *fetch, struct value *value)
{
	const struct arch *arch = image_arch(scope_image(scope));
	if (!arch || is_other_register(arch, fetch))
		return NULL;
	const char *example = arch_register(arch, (uint64_t)arch->return_value)->tracefs;
	for (size_t number = 0; number < arch->register_count; number++) {
		const struct arch_register *reg = arch_register(arch, number);
		if (reg && reg->tracefs && is_named(reg->tracefs + strlen("%"), fetch))
			return NULL;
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
		return scope->is_return ? NULL : "$retval needs a %return probe";
	case FETCH_ARGUMENT:
		if (is_uprobe)
			return "a uprobe has no $argN; name the parameter or its register";
		return !scope->is_return && site->symbol &&
				       site->symbol->address == site->address &&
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
	if (fetch->base == FETCH_RETVAL && fetch->load_count == 0 && scope->has_frame) {
		Dwarf_Die function = scope->frame.function_die;
		struct type result = type_of(&function);
		if (result.kind == TYPE_INTEGER && result.size < size &&
		    __builtin_popcountll(result.size) == 1)
			size = result.size;
	}
	return (uint8_t)(8 * size);
}

struct dwfind_error *value_of_raw(const struct site_scope *scope,
				  const struct argument_request *request, struct value *value)
{
	struct fetch fetch;
	struct fetch_type type = request->cast;
	fetch_parse(request->expression, &fetch);
	if (type.format != FORMAT_DEFAULT && type.format < FORMAT_BIT_FIELD && type.bits == 0)
		type.bits = natural_bits(scope, &fetch);
	*value = (struct value){.fetch = request->expression, .type = type, .declared = type};

	/* A string or an array is read at an address, which the kernel wants written as a load. */
	if ((fetch_type_is_string(type) || type.count) && fetch.load_count == 0 &&
	    fetch.base != FETCH_COMM && fetch.base != FETCH_TEXT)
		TRY_ALLOC(value->fetch =
				  arena_printf(scope->source->arena, "+0(%s)", value->fetch));

	const char *refusal = base_refusal(scope, &fetch);
	refusal = refusal ? refusal : type_refusal(&fetch, type);
	refusal = refusal ? refusal : fetch_excess(value->fetch, type);
	if (refusal)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED, "%s", refusal);
	if (fetch.base == FETCH_REGISTER)
		return check_register(scope, &fetch, value);
	if (fetch.base == FETCH_SYMBOL)
		return global_check_symbol(scope, &fetch, value);
	return raw_add_caveat(scope, &fetch, value);
}
