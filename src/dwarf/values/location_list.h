/* Location lists that keep their views, which libdw's lose. */
#ifndef DWARF_VALUES_LOCATION_LIST_H
#define DWARF_VALUES_LOCATION_LIST_H

#include "dwarf/unit_facts.h"
#include "dwarf/values/operations.h"

/* What is needed to read the expressions and lists of one libdw unit. */
struct location_unit {
	struct image *image;
	Dwarf_CU *cu;
	Dwarf_Die root;
	Dwarf_Half version;
	uint8_t offset_size;
	struct operand_sizes sizes;
	bool is_split;
};

/* In force from view `low_view` of `range.low`, up to view `high_view` of `range.high`. */
struct location_entry {
	struct range range;
	uint64_t low_view;
	uint64_t high_view;
	struct bytes expression;
};

struct location_list {
	const struct location_unit *unit;
	struct bytes section;
	struct cursor entries; /* It fails where the list is damaged. */
	struct cursor views;   /* Empty where the compiler wrote none. */
	uint64_t base;
	bool awaits_base; /* It is the unit's address, which has not been read yet. */
};

/* False for a damaged unit. */
bool location_unit_init(struct image *image, Dwarf_CU *cu, struct location_unit *unit);
/* Reads the unit's table in .debug_addr. False where the index is outside it. */
bool location_unit_address(const struct location_unit *unit, uint64_t index, uint64_t *address);

/* Whether a location attribute names a list, and not a single expression. */
bool location_is_list(Dwarf_Attribute *attribute);
/* Starts on the list that `attribute` of `die` names. `unit` must outlive the list. */
MUST_USE struct dwfind_error *location_list_open(const struct location_unit *unit, Dwarf_Die *die,
						 Dwarf_Attribute *attribute,
						 struct location_list *list);
/* The same from an attribute's form and number, with no views, and 0 for the unit's address. */
MUST_USE struct dwfind_error *location_list_open_bare(const struct location_unit *unit,
						      unsigned form, uint64_t number,
						      struct location_list *list);
/* False at the end of the list, or at damage. */
bool location_list_next(struct location_list *list, struct location_entry *entry);

#endif
