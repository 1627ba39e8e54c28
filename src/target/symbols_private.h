/* What the lookups by address and by name share. */
#ifndef TARGET_SYMBOLS_PRIVATE_H
#define TARGET_SYMBOLS_PRIVATE_H

#include "target/symbol_table.h"

#include <stdatomic.h>

enum {
	DYNAMIC_TABLE,
	FULL_TABLE,
	TABLE_COUNT,
};

/* Numbers the entries of both tables, those of the dynamic one first. */
typedef uint32_t entry_number;

/* All that lookups by name change. */
struct name_lookup {
	pthread_mutex_t lock;
	atomic_uint scan_count;
	_Atomic(struct name_index *) index;
	struct map outside_code; /* Symbols by entry number, decoded when first asked for. */
	struct arena arena;
};

/* Where a run of Arm or Thumb code starts. */
struct instruction_set_mark {
	uint64_t address;
	bool is_thumb;
};

struct symbols {
	struct symbol_table tables[TABLE_COUNT];
	const struct image *image;
	struct elf_file *stand_in; /* MiniDebugInfo, or Go's functions, for want of a full table. */
	bool is_from_go_tables;
	VECTOR(struct symbol) code;
	VECTOR(struct instruction_set_mark) marks;
	struct name_lookup *names;
	struct arena arena;
};

static inline size_t symbols_entry_count(const struct symbols *symbols)
{
	return symbols->tables[DYNAMIC_TABLE].count + symbols->tables[FULL_TABLE].count;
}

/* Gives the table, and turns `number` into an index of it. */
static inline const struct symbol_table *symbols_table_of(const struct symbols *symbols,
							  size_t *number)
{
	if (*number < symbols->tables[DYNAMIC_TABLE].count)
		return &symbols->tables[DYNAMIC_TABLE];
	*number -= symbols->tables[DYNAMIC_TABLE].count;
	return &symbols->tables[FULL_TABLE];
}

/* Whether both are one symbol, as two tables list it. The full table may lack the version. */
bool is_same_symbol(const struct symbol *a, const struct symbol *b);
/* Fills in `code` from the cache, if that has it. */
bool symbols_restore(struct symbols *symbols);
void name_lookup_free(struct name_lookup *names);

#endif
