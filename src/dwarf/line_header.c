#include "dwarf/line_header.h"

#include "dwarf/state.h"
#include "dwarf/unit_facts.h"

struct dwfind_error *line_header_read(const struct unit *unit, struct line_header *header)
{
	*header = (struct line_header){0};
	const struct unit_facts *facts;
	TRY(unit_facts(unit, &facts));
	if (!facts->has_lines)
		return NULL;

	const struct dwarf_sections *sections = debuginfo_sections(unit->info, unit->in_alt);
	header->view = (struct unit_view){
		.header = *unit,
		.big_endian = image_is_big_endian(unit->info->image),
		.strings = sections->strings,
		.alt_strings = debuginfo_sections(unit->info, true)->strings,
		.line_strings = sections->line_strings,
		.string_offsets = bytes_from(sections->string_offsets, facts->string_offsets_base),
	};
	struct unit *sizes = &header->view.header;
	struct cursor section = cursor_over(bytes_from(sections->lines, facts->lines_offset),
					    header->view.big_endian);
	header->program = cursor_contribution(&section, &sizes->offset_size);
	sizes->version = cursor_u16(&header->program);
	if (sizes->version >= 5)
		cursor_take(&header->program, 2); /* The sizes of an address and of a selector. */

	struct cursor *fields = &header->tables;
	*fields = cursor_split(&header->program, cursor_uint(&header->program, sizes->offset_size));
	header->instruction_size = cursor_u8(fields);
	if (sizes->version >= 4)
		cursor_u8(fields); /* Operations in an instruction: 1, but for VLIW machines. */
	header->default_is_statement = cursor_u8(fields) != 0;
	header->line_base = (int8_t)cursor_u8(fields);
	header->line_range = cursor_u8(fields);
	header->opcode_base = cursor_u8(fields);
	header->operand_counts = cursor_take(fields, (uint64_t)header->opcode_base - 1);
	if (fields->failed || header->line_range == 0 || sizes->version < OLDEST_DWARF ||
	    sizes->version > NEWEST_DWARF)
		return unit_damaged(unit, "the header of its line program cannot be decoded");
	return NULL;
}
