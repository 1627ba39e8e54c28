/* From an address to its units, by their own ranges: .debug_aranges may leave units out. */
#ifndef DWARF_UNIT_MAP_H
#define DWARF_UNIT_MAP_H

#include "dwarf/debuginfo.h"

struct unit_map;

typedef VECTOR(const struct unit *) unit_list;

/* Built on first use, and owned by the image. */
MUST_USE struct dwfind_error *image_unit_map(struct image *image, const struct unit_map **map);

/*
 * Stores up to `capacity` of the units that claim `address`, in file order, and gives how many it
 * stored. Folded code, and an inline function that many units emit, have several.
 */
size_t unit_map_find(const struct unit_map *map, uint64_t address, const struct unit **units,
		     size_t capacity);

#endif
