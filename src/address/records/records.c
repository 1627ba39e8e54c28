/* The section, symbols and frames at an address. */
#include "address/records/records.h"

#include "dwarf/dies.h"
#include "functions/owners.h"
#include "functions/rows.h"
#include "target/addresses.h"
#include "target/listed_symbols.h"

enum {
	DW_AT_GNU_DISCRIMINATOR = 0x2136, /* libdw's header lacks it. */
};

struct records {
	struct dwfind_records shown; /* First, so that the caller's pointer is this one's. */
	struct image *image;
	uint64_t address;
	unsigned flags;
	struct arena arena;
};

static const struct section *first_code_section_with(const struct image *image, uint64_t offset)
{
	GElf_Shdr header;
	for (Elf_Scn *each = NULL; (each = elf_nextscn(image_elf(image), each));)
		if (gelf_getshdr(each, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    offset < header.sh_size)
			return image_section_at(image, header.sh_addr);
	return NULL;
}

/* Makes the address a link address. The section is NULL where none holds it. */
static struct dwfind_error *find_section(struct records *records, const char *name,
					 const struct section **section)
{
	const struct image *image = records->image;
	if (!name && image_kind(image) != IMAGE_MODULE) {
		*section = image_section_at(image, records->address);
		return NULL;
	}
	*section = name ? image_section_named(image, name)
			: first_code_section_with(image, records->address);
	if (name && !*section)
		return error_new(DWFIND_ERROR_NOT_FOUND, "%s loads no section %s",
				 image_path(image), name);
	if (*section && records->address < (*section)->size)
		records->address += (*section)->address;
	else
		*section = NULL;
	return NULL;
}

static struct dwfind_error *place_of_row(struct records *records, const struct unit *unit,
					 const struct line_row *row,
					 const struct dwfind_recorded_place **place)
{
	struct dwfind_recorded_place numbers = {0};
	if (row) {
		const struct line_table *lines;
		TRY(unit_lines(unit, &lines));
		numbers.line = row->line;
		numbers.column = row->column;
		numbers.discriminator = line_discriminator(lines, row);
	}
	TRY_ALLOC(*place = recorded_place(unit, row ? row->file : NO_INDEX, numbers,
					  &records->arena));
	return NULL;
}

/* Only libdw reads these. `call` is where the function is called, if it is inlined. */
static struct dwfind_error *add_details(struct records *records, struct function_ref function,
					struct dwfind_recorded_frame *frame,
					struct dwfind_recorded_place *call)
{
	const struct unit *unit = function.tree->unit;
	Dwarf_Die die;
	AUTO_ERROR struct dwfind_error *error = debuginfo_die(unit->info, function.die->id, &die);
	if (error)
		return take_if_fatal(&error);
	TRY_ALLOC(frame->declaration = recorded_declaration(unit, &die, &records->arena));
	frame->has_low_pc = dwarf_lowpc(&die, &frame->low_pc) == 0;
	frame->low_pc = address_for_display(records->image, frame->low_pc);
	uint64_t discriminator = 0;
	die_unsigned(&die, DW_AT_GNU_DISCRIMINATOR, &discriminator);
	call->discriminator = (unsigned)discriminator;
	return NULL;
}

static struct dwfind_error *name_frame(struct function_ref function,
				       struct dwfind_recorded_frame *frame)
{
	struct identity identity;
	TRY(function_identify(function.tree, function.die, &identity));
	unsigned language = function.tree->language;
	bool mangles = !language_is_c(language) && language != DW_LANG_Mips_Assembler;
	frame->name = identity.name;
	frame->linkage_name = mangles ? identity.linkage_name : symbol_name_of(&identity);
	return NULL;
}

static struct dwfind_error *add_inline_chain(struct records *records, const struct owner *owner)
{
	const struct function_tree *tree = owner->tree;
	const struct line_row *row;
	const struct dwfind_recorded_place *place;
	TRY(function_row_at((struct function_ref){tree, owner->function}, records->address, &row));
	TRY(place_of_row(records, tree->unit, row, &place));
	const struct dwfind_recorded_frame **link = &records->shown.frames;
	for (const struct function_die *die = owner->innermost;; die = function_parent(tree, die)) {
		struct dwfind_recorded_frame *frame;
		TRY_ALLOC(*link = frame =
				  ARENA_NEW(&records->arena, struct dwfind_recorded_frame, 1));
		link = &frame->next;
		frame->place = place;
		TRY(name_frame((struct function_ref){tree, die}, frame));
		struct dwfind_recorded_place call = {.line = die->call_line,
						     .column = die->call_column};
		if (records->flags & DWFIND_RECORDS_DETAILS)
			TRY(add_details(records, (struct function_ref){tree, die}, frame, &call));
		if (die == owner->function)
			return NULL;
		TRY_ALLOC(
			place = recorded_place(tree->unit, die->call_file, call, &records->arena));
	}
}

static struct dwfind_error *add_unowned(struct records *records, const struct owners *owners,
					const struct symbol *symbol)
{
	for (size_t i = 0; i < owners->unit_count && !records->shown.frames; i++) {
		const struct line_row *row;
		TRY(symbol_row_at(owners->units[i], symbol, records->address, &row));
		if (!row)
			continue;
		struct dwfind_recorded_frame frame = {0};
		TRY(place_of_row(records, owners->units[i], row, &frame.place));
		TRY_ALLOC(records->shown.frames =
				  arena_copy(&records->arena, &frame, 1, sizeof(frame)));
	}
	return NULL;
}

static struct dwfind_error *add_frames(struct records *records)
{
	struct owners owners;
	TRY(owners_at(records->image, records->address, &owners));
	/* Most callers ask once and leave, so the symbols are ranked only where they decide. */
	const struct symbols *symbols = NULL;
	if (owners.count != 1 && owners.unit_count > 0)
		TRY(image_symbols(records->image, &symbols));
	const struct symbol *symbol = symbols ? symbol_holding(symbols, records->address) : NULL;
	const struct owner *owner;
	TRY(owners_choose(&owners, symbol, &owner));
	if (!owner)
		return add_unowned(records, &owners, symbol);
	/* An assembler gives each alias a DIE, and both tools keep the last. */
	const struct owner *last = &owners.items[owners.count - 1];
	if (owner->tree->language == DW_LANG_Mips_Assembler && last->tree == owner->tree)
		owner = last;
	if (records->flags & DWFIND_RECORDS_LOCALS)
		TRY(recorded_locals((struct function_ref){owner->tree, owner->innermost},
				    &records->arena, &records->shown.variables));
	return add_inline_chain(records, owner);
}

static struct dwfind_error *add_global(struct records *records)
{
	uint64_t shown = address_for_display(records->image, records->address);
	for (const struct dwfind_recorded_symbol *symbol = records->shown.debug_symbols; symbol;
	     symbol = symbol->next)
		if (shown - symbol->address < symbol->size)
			return recorded_global(records->image,
					       records->address - (shown - symbol->address),
					       &records->arena, &records->shown.variables);
	return NULL;
}

static struct dwfind_error *read_records(struct records *records, const char *section_name)
{
	struct dwfind_records *shown = &records->shown;
	const struct section *section;
	shown->address_size = image_address_size(records->image);
	TRY(find_section(records, section_name, &section));
	if (!section)
		return NULL;
	shown->section = section->name;
	shown->is_code = section->is_code;
	TRY(listed_symbols_before(records->image, SYMBOLS_OF_FILE, records->address,
				  &records->arena, &shown->symbols));
	TRY(listed_symbols_before(records->image, SYMBOLS_OF_DEBUG_FILE, records->address,
				  &records->arena, &shown->debug_symbols));
	if (section->is_code)
		return add_frames(records);
	return records->flags & DWFIND_RECORDS_GLOBAL ? add_global(records) : NULL;
}

struct dwfind_error *dwfind_read_records(struct dwfind_target *target, const char *section,
					 uint64_t address, unsigned flags,
					 struct dwfind_records **shown)
{
	struct records *records;
	TRY_ALLOC(records = malloc(sizeof(*records)));
	*records = (struct records){
		.image = target_image(target, 0), .address = address, .flags = flags};
	struct dwfind_error *error = read_records(records, section);
	if (error)
		dwfind_records_free(&records->shown);
	else
		*shown = &records->shown;
	return error;
}

void dwfind_records_free(struct dwfind_records *shown)
{
	struct records *records = (struct records *)shown;
	if (records)
		arena_release(&records->arena);
	free(records);
}
