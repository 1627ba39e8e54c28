/* Places in the source, with their paths as the line table spells them. */
#include "address/records/records.h"

#include <dwarf.h>

const struct dwfind_recorded_place *recorded_place(const struct unit *unit, uint32_t file_index,
						   struct dwfind_recorded_place place,
						   struct arena *arena)
{
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(unit, &facts);
	if (!error) {
		struct file_spelling spelling = unit_file_spelling(unit, file_index);
		place.unit_directory = facts->directory;
		place.directory = spelling.directory;
		place.file = spelling.name;
		place.is_in_unit_directory = spelling.is_in_unit_directory;
	}
	return arena_copy(arena, &place, 1, sizeof(place));
}

const struct dwfind_recorded_place *recorded_declaration(const struct unit *near, Dwarf_Die *die,
							 struct arena *arena)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line = 0, file = NO_INDEX;
	dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute), &line);
	/* The index is one of the unit that holds the attribute, which an origin's may not be. */
	Dwarf_Die root;
	die_id holder = NO_DIE;
	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) == 0 &&
	    dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL))
		holder = debuginfo_die_id(near, &root);
	return recorded_place(holder ? debuginfo_unit_of(near->info, holder) : near,
			      holder ? (uint32_t)file : NO_INDEX,
			      (struct dwfind_recorded_place){.line = (unsigned)line}, arena);
}
