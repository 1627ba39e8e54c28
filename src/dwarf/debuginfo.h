/*
 * An image's DWARF: its units, and a libdw handle for each worker. A Go program that has no DWARF
 * has units all the same: see go/go_units.h.
 * All of dwarf/ may be called from the steps of a parallel loop.
 */
#ifndef DWARF_DEBUGINFO_H
#define DWARF_DEBUGINFO_H

#include "target/cache.h"
#include "target/debug_file.h"

#include <elfutils/libdw.h>

struct debuginfo;

/* A unit of .debug_info, in the debug file or its dwz file. A skeleton stands for its split unit.
 */
struct unit {
	struct debuginfo *info;
	uint32_t index;
	uint64_t offset; /* Of its header, in its section. */
	struct bytes bytes;
	uint32_t header_size;
	uint64_t abbrev_offset;
	uint16_t version;
	uint8_t type; /* DW_UT_*; before DWARF 5, always DW_UT_compile. */
	uint8_t address_size;
	uint8_t offset_size;
	bool in_alt;
	bool is_unreadable;	  /* Its header is damaged, or of an unknown version. */
	const struct go_unit *go; /* Set for one of Go's own tables, which has no bytes or DIEs. */
	struct unit_cache *cache;
};

/* Of the length that starts a unit or a table. In 64-bit DWARF, an escape comes first. */
static inline unsigned length_field_size(uint8_t offset_size)
{
	return offset_size == sizeof(uint64_t) ? sizeof(uint32_t) + sizeof(uint64_t)
					       : sizeof(uint32_t);
}

struct unit_span {
	const struct unit *items;
	size_t count;
};

/* The sections of one file. The string sections are cut to end at a terminator. */
struct dwarf_sections {
	struct bytes info;
	struct bytes abbrevs;
	struct bytes strings;
	struct bytes string_offsets;
	struct bytes addresses;
	struct bytes ranges;
	struct bytes range_lists;
	struct bytes lines;
	struct bytes line_strings;
};

/* Names a DIE on any thread, which a Dwarf_Die does not: unit index << 32 | offset in the unit. */
typedef uint64_t die_id;

#define NO_DIE ((die_id)0)

static inline die_id die_id_in(const struct unit *unit, uint32_t offset_in_unit)
{
	return (die_id)unit->index << 32 | offset_in_unit;
}

static inline uint32_t die_offset_in_unit(die_id die)
{
	return (uint32_t)die;
}

/* Fails with MISSING_FILE without DWARF or Go's tables. The image owns the result. */
MUST_USE struct dwfind_error *image_debuginfo(struct image *image, struct debuginfo **info);

struct image *debuginfo_image(const struct debuginfo *info);
/* The calling worker's own, for what lasts as long as the debuginfo. */
struct arena *debuginfo_arena(struct debuginfo *info);
struct dwarf_sections dwarf_sections_of(Elf *elf);
const struct dwarf_sections *debuginfo_sections(const struct debuginfo *info, bool in_alt);
/* In file order, those of the dwz file last. */
struct unit_span debuginfo_units(const struct debuginfo *info);
/* Whether BOLT moved code after linking, which loses GCC's statement rows and views. */
bool debuginfo_is_rewritten(const struct debuginfo *info);
/* Where Go's tables stand in, why there is no DWARF; else NULL. */
const struct dwfind_error *debuginfo_lack_of_dwarf(const struct debuginfo *info);
/* Why the list of units ends before its section does; else NULL. */
const struct dwfind_error *debuginfo_damage(const struct debuginfo *info);
/* The unit that holds an offset of .debug_info, or NULL. */
const struct unit *debuginfo_unit_at(const struct debuginfo *info, uint64_t offset, bool in_alt);
const struct unit *debuginfo_unit_of(const struct debuginfo *info, die_id die);

/* The cache's place for a table about the DWARF. A small file has none. */
struct cache_entry debuginfo_cache_entry(const struct debuginfo *info, const char *subject);
/* Leaves the units' headers in the cache, since listing them touches the whole section. */
void debuginfo_keep_units(const struct debuginfo *info);

/* Why a unit that may be sound cannot be read in full; else NULL. Read its functions first. */
MUST_USE struct dwfind_error *unit_unsupported(const struct unit *unit);

/*
 * The root of the unit's DIEs, on the calling worker's handle. For a skeleton it is the split
 * unit's, and the call fails with MISSING_FILE where that cannot be had.
 */
MUST_USE struct dwfind_error *unit_root_die(const struct unit *unit, Dwarf_Die *root);
MUST_USE struct dwfind_error *debuginfo_die(struct debuginfo *info, die_id id, Dwarf_Die *die);
/* Spares the next debuginfo_die() its search, for a DIE that the caller has at hand. */
void debuginfo_expect_die(struct debuginfo *info, die_id id, Dwarf_Die die);
/* NO_DIE for a DIE in no unit of .debug_info. `near` is the unit that it was reached from. */
die_id debuginfo_die_id(const struct unit *near, Dwarf_Die *die);
/* The offset that a dumper prints for the DIE. */
uint64_t debuginfo_die_offset(struct debuginfo *info, die_id id);

#endif
