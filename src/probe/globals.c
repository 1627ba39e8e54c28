#include "probe/globals.h"

#include "code/kernel_tables.h"
#include "kernel/kernel_rules.h"
#include "probe/names.h"
#include "target/relocations.h"
#include "values/other_units.h"

#include <dwarf.h>
#include <gelf.h>
#include <inttypes.h>

/* The only symbol of a name, or NULL. With `skips_statics`, those do not count. */
static struct dwfind_error *find_symbol(struct image *image, const char *name, bool skips_statics,
					const struct symbol **symbol)
{
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols(image, &symbols));
	if (name)
		TRY(symbols_named(symbols, name, &found));
	*symbol = found.count == 1 ? found.items[0] : NULL;
	VECTOR_FOREACH(candidate, &found) {
		if (skips_statics && (*candidate)->is_global &&
		    (!*symbol || (*candidate)->is_default_version))
			*symbol = *candidate;
	}
	return NULL;
}

/* Searches once for each name, however many sites ask. */
static struct dwfind_error *recall_namesakes(struct value_source *source, const char *name,
					     const variable_list **namesakes)
{
	if ((*namesakes = map_get_string(&source->namesakes, name)))
		return NULL;
	AUTO_VECTOR variable_list fresh = {0};
	variable_list *kept;
	TRY_ALLOC(name = arena_strdup(source->arena, name));
	TRY(other_units_globals(source->set->image, name, &fresh));
	TRY(VECTOR_SETTLE(&fresh, source->arena));
	TRY_ALLOC(*namesakes = kept = arena_copy(source->arena, &fresh, 1, sizeof(fresh)));
	return map_put_string(&source->namesakes, name, kept);
}

/* Link-time optimisation may remove a global and its symbol, but leaves the DIE that defined it. */
static struct dwfind_error *is_imported(const struct site_scope *scope,
					const struct variable *variable, bool *result)
{
	Dwarf_Die die = variable->die;
	*result = variable_is_external(variable) && dwarf_hasattr(&die, DW_AT_declaration);
	if (!*result)
		return NULL;
	const variable_list *namesakes;
	TRY(recall_namesakes(scope->source, variable->name, &namesakes));
	VECTOR_FOREACH(other, namesakes)
		if (variable_is_external(other) && !dwarf_hasattr(&other->die, DW_AT_declaration) &&
		    strcmp(variable_symbol_name(other), variable_symbol_name(variable)) == 0)
			*result = false;
	return NULL;
}

struct dwfind_error *global_by_symbol(const struct site_scope *scope,
				      const struct variable *variable, struct value *value)
{
	const struct symbol *symbol = NULL;
	bool is_outside = false;
	if (variable_is_external(variable))
		TRY(find_symbol(scope_image(scope), value->symbol, true, &symbol));
	if (!symbol)
		TRY(is_imported(scope, variable, &is_outside));
	if (is_outside)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "it is defined outside this file, so its address is unknown%s",
				    image_kind(scope_image(scope)) == IMAGE_MODULE
					    ? "; unless it is per-CPU, fetch it as @NAME:TYPE"
					    : "");
	if (!symbol || symbol->kind == SYMBOL_THREAD_LOCAL)
		return value_lose(scope,
				  term_missing(symbol ? LOSS_THREAD_LOCAL : LOSS_OPTIMISED_OUT),
				  value);
	const struct term_maker *maker = scope_maker(scope);
	struct type type = variable_type(variable);
	value->object = object_of(
		type, term_load(maker, term_address(maker, symbol->address), 8 * type.size, false));
	return NULL;
}

static const char *section_refusal(const struct image *image, const struct section *section)
{
	if (!section)
		return "its address lies in no section of the file";
	if (strstr(section->name, "percpu"))
		return "it is per-CPU, and a probe cannot find a CPU's own copy";
	if (image_kind(image) == IMAGE_KERNEL && starts_with(section->name, ".init."))
		return "it is __init data, which the kernel frees after boot";
	return NULL;
}

struct dwfind_error *global_check_symbol(const struct site_scope *scope, const struct fetch *fetch,
					 struct value *value)
{
	struct image *image = scope_image(scope);
	AUTO_VECTOR symbol_list found = {0};
	AUTO_FREE char *name = strndup(fetch->name, (size_t)fetch->name_length);
	TRY_ALLOC(name);
	TRY(image_symbols_named(image, name, &found));
	if (found.count > 1)
		value->caveat = "several symbols bear that name, and the kernel reads the first";
	/* Without debuginfo, the symbols may be only those of code. */
	if (found.count == 0 && image_kind(image) == IMAGE_KERNEL && scope->has_frame)
		value->caveat = "the kernel has no such symbol, and refuses the probe unless a "
				"loaded module has it";
	const struct section *section =
		found.count == 1 ? image_section_at(image, found.items[0]->address) : NULL;
	const char *refusal = section ? section_refusal(image, section) : NULL;
	return refusal ? value_refuse(scope, value, DWFIND_ERROR_REFUSED, "%s", refusal) : NULL;
}

static bool is_fetch_symbol(const struct symbol *symbol)
{
	return name_is_plain_symbol(symbol->name) && !isdigit((unsigned char)symbol->name[0]);
}

/* The kernel takes the first symbol of a name, so another bearer calls for _text+N. */
static struct dwfind_error *reach_in_kernel(const struct site_scope *scope, uint64_t address,
					    struct value *value, const struct dwfind_term **term)
{
	struct image *image = scope_image(scope);
	const char *refusal = section_refusal(image, image_section_at(image, address));
	if (refusal)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED, "%s", refusal);

	const struct symbol *symbol;
	TRY(find_symbol(image, value->symbol, false, &symbol));
	if (!symbol || !is_fetch_symbol(symbol) || address < symbol->address ||
	    (symbol->size && address - symbol->address >= symbol->size)) {
		const struct kernel_tables *tables;
		TRY(image_kernel_tables(image, &tables));
		symbol = image_kind(image) == IMAGE_KERNEL ? tables->origin : NULL;
	}
	if (!symbol)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"it has no symbol of its own by which the kernel could find it");
	if (image_kind(image) == IMAGE_MODULE && !symbol->is_global)
		value->caveat = "it is static, and the kernel reads the first symbol of that name, "
				"which may be its own or another module's";
	*term = term_make(scope_maker(scope),
			  (struct dwfind_term){.kind = DWFIND_TERM_SYMBOL,
					       .name = symbol->name,
					       .number = address - symbol->address});
	return NULL;
}

/*
 * A program may hold the live copy of a library's variable. The library then reaches it through a
 * slot of its GOT, and so must a probe. Gives that slot, and the variable's own address.
 */
static bool find_got_slot(const struct image *image, uint64_t address, uint64_t *slot,
			  uint64_t *start)
{
	const struct section *got = image_section_named(image, ".got");
	for (struct relocation_table table = {0}; got && next_relocation_table(image, &table);) {
		for (struct relocation entry; next_relocation(&table, &entry);) {
			const GElf_Sym *symbol = &entry.symbol;
			if (entry.offset - got->address >= got->size || entry.addend != 0 ||
			    symbol->st_shndx == SHN_UNDEF ||
			    GELF_ST_TYPE(symbol->st_info) != STT_OBJECT ||
			    address - symbol->st_value >= symbol->st_size)
				continue;
			*slot = entry.offset;
			*start = symbol->st_value;
			return true;
		}
	}
	return false;
}

/* DWARF has no number for two of them, so their descriptors lack them. */
static const struct dwfind_term *program_counter(const struct term_maker *maker)
{
	const struct arch *arch = maker->arch;
	if (arch->elf_machine != EM_PPC64 && arch->elf_machine != EM_RISCV)
		return term_register(maker, (uint64_t)arch->program_counter);
	return term_make(
		maker, (struct dwfind_term){.kind = DWFIND_TERM_REGISTER,
					    .number = UINT64_MAX,
					    .name = arch->elf_machine == EM_PPC64 ? "nip" : "epc"});
}

/* Not by "@+OFFSET", to which Linux 6.1 adds its number twice. */
static struct dwfind_error *reach_from_site(const struct site_scope *scope, uint64_t address,
					    struct value *value, const struct dwfind_term **term)
{
	const struct term_maker *maker = scope_maker(scope);
	const struct dwfind_term *counter = program_counter(maker);
	bool has_counter = term_loss(counter) != LOSS_REGISTER;
	if (!has_counter || scope->is_return)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"a global in position-independent code is found from the probe's "
			"own address, which %s",
			has_counter ? "a return probe no longer has"
				    : "the kernel does not offer on this machine");
	uint64_t slot = address, start;
	bool is_indirect = find_got_slot(scope_image(scope), address, &slot, &start);
	*term = term_add(maker, counter, slot - scope->site->address);
	if (is_indirect)
		*term = term_add(maker, term_load(maker, *term, word_bits(maker->arch), false),
				 address - start);
	return NULL;
}

static struct dwfind_error *reach_global(const struct site_scope *scope, uint64_t address,
					 struct value *value, const struct dwfind_term **term)
{
	struct image *image = scope_image(scope);
	if (image_kind(image) != IMAGE_PROGRAM)
		return reach_in_kernel(scope, address, value, term);
	if (!image_section_at(image, address))
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"its address lies in no section: the linker may have dropped it");
	if (image_header(image)->e_type != ET_EXEC)
		return reach_from_site(scope, address, value, term);
	*term = term_constant(scope_maker(scope), address);
	return NULL;
}

struct reach {
	const struct site_scope *scope;
	struct value *value;
	struct dwfind_error *error;
};

static const struct dwfind_term *replace_address(void *data, const struct dwfind_term *term)
{
	struct reach *reach = data;
	if (term->kind == DWFIND_TERM_ADDRESS && !reach->error && !reach->value->missing)
		reach->error = reach_global(reach->scope, term->number, reach->value, &term);
	return term;
}

struct dwfind_error *value_reach(const struct site_scope *scope, struct value *value,
				 const struct dwfind_term *term, const struct dwfind_term **reached)
{
	struct reach reach = {scope, value, NULL};
	*reached = term_first_loss(term)
			   ? term
			   : term_rewrite(scope_maker(scope), term, replace_address, &reach);
	const struct dwfind_term *lost = term_first_loss(*reached);
	return reach.error || !lost ? reach.error : value_lose(scope, lost, value);
}
