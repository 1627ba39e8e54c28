/* What a debuginfo has read so far. Only the files of dwarf/ that fill it include this. */
#ifndef DWARF_STATE_H
#define DWARF_STATE_H

#include "base/parallel.h"
#include "dwarf/abbrevs.h"
#include "dwarf/unit_part.h"

#include <stdatomic.h>

enum {
	OLDEST_DWARF = 2,
	NEWEST_DWARF = 5,
};

struct unit_cache {
	_Atomic(struct unit_reading *) parts[UNIT_PARTS];
	atomic_bool is_beyond_libdw; /* Set as its functions are read. */
	atomic_bool was_visited;
};

struct worker_state {
	Dwarf *dwarf;
	Dwarf *alt;
	/* A further handle, which knows the file's folder and so finds its split units. */
	Dwarf *skeletons;
	struct elf_file *skeleton_file;
	Dwarf_Die root; /* Of the unit last asked for, since libdw searches a tree for it. */
	const struct unit_cache *root_owner;
	struct recent_die {
		die_id id;
		Dwarf_Die die;
	} recent_dies[2]; /* The last asked for, newest first: most often a copy and its host. */
	const struct unit_cache *visited; /* See unit_visit_begin(). */
	struct unit_cache visit;
	struct arena arena;
	struct abbrev_table abbrevs; /* Of the unit last read, since dwz makes units share one. */
};

struct debuginfo {
	struct image *image;
	const struct debug_file *file; /* Where Go's tables stand in, it has only a path. */
	struct dwfind_error *lack_of_dwarf;
	struct dwarf_sections sections[2]; /* By `in_alt`. */
	VECTOR(struct unit) units;
	size_t main_unit_count;
	struct unit_cache *caches;
	struct dwfind_error *damage;
	bool is_rewritten;
	bool has_restored_units; /* So the pages of .debug_info are not yet mapped. */
	struct worker_state workers[MAX_WORKERS];

	pthread_mutex_t lock; /* Guards the rest, and the opening of libdw handles. */
	struct map files_by_path;
	struct arena arena;
};

/* Fills in `units` from the cache, if that has them. */
MUST_USE struct dwfind_error *debuginfo_restore_units(struct debuginfo *info);
/* Takes the page faults of .debug_info on all cores, before a walk from header to header. */
MUST_USE struct dwfind_error *debuginfo_warm_up(struct debuginfo *info);

void unit_cache_release(struct unit_cache *cache);

/* "FILE: the unit at 0x1234: what", as an UNREADABLE error. */
MUST_USE NEVER_NULL struct dwfind_error *unit_damaged(const struct unit *unit, const char *what);

/* Reads the header of the unit at the start of `bytes`. False where it is damaged. */
bool unit_header_read(struct bytes bytes, bool big_endian, struct unit *unit);

#endif
