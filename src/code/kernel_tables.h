/* What a kernel or a module records about its own code: special areas, and tables of places. */
#ifndef CODE_KERNEL_TABLES_H
#define CODE_KERNEL_TABLES_H

#include "base/range.h"
#include "code/address_set.h"
#include "target/symbols.h"

enum kernel_area {
	AREA_TEXT, /* What stays after boot. Empty in a module. */
	AREA_NOINSTR,
	AREA_KPROBES,
	AREA_ENTRY,
	AREA_IRQ_ENTRY,
	AREA_IDENTITY_MAPPED,
	AREA_HYPERVISOR,
	AREA_HYPERVISOR_IDENTITY_MAPPED,
	AREA_COUNT,
};

enum kernel_table {
	TABLE_FTRACE,
	TABLE_BLACKLIST,
	TABLE_JUMP_LABELS,
	TABLE_STATIC_CALLS,
	TABLE_BUGS,
	TABLE_EXCEPTIONS,
	TABLE_ALTERNATIVES, /* Read only on arm64. */
	TABLE_CFI_TRAPS,
	TABLE_COUNT,
};

/* What the file lacks is empty. */
struct kernel_tables {
	const struct symbols *symbols;
	struct range areas[AREA_COUNT];
	struct address_set places[TABLE_COUNT];
	/* Beside each place; see kernel_table_onward(). */
	VECTOR(uint64_t) onward[TABLE_COUNT];
	/* The start of a kernel's code, by a name that kallsyms has; else NULL. */
	const struct symbol *origin;
};

/* Read on first use and owned by the image. Safe on any thread. */
MUST_USE struct dwfind_error *image_kernel_tables(struct image *image,
						  const struct kernel_tables **tables);

/*
 * Where an entry may send control from its place: to a jump label's target, a fix-up or a
 * replacement. For a WARN(), which goes on, it is the place itself. Else 0.
 */
uint64_t kernel_table_onward(const struct kernel_tables *tables, enum kernel_table table,
			     uint64_t place);

#endif
