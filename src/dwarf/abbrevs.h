/* A unit's abbreviations, each compiled on first use into what a quick pass needs of it. */
#ifndef DWARF_ABBREVS_H
#define DWARF_ABBREVS_H

#include "dwarf/forms.h"

/* The attributes that are read. All others are stepped over. */
enum slot {
	SLOT_IGNORED,
	SLOT_NAME,
	SLOT_LOW_PC,
	SLOT_HIGH_PC,
	SLOT_RANGES,
	SLOT_SIBLING,
	SLOT_LINKAGE_NAME,
	SLOT_ORIGIN,
	SLOT_SPECIFICATION,
	SLOT_CALL_ORIGIN,
	SLOT_LOCATION,
	SLOT_FRAME_BASE,
	SLOT_ENTRY_PC,
	SLOT_ENTRY_VIEW,
	SLOT_DECL_FILE,
	SLOT_DECL_LINE,
	SLOT_DECL_COLUMN,
	SLOT_NORETURN,
	SLOT_CALL_FILE,
	SLOT_CALL_LINE,
	SLOT_CALL_COLUMN,
	SLOT_DECLARATION,
	SLOT_INLINE,
	SLOT_EXTERNAL,
	SLOT_ARTIFICIAL,
	SLOT_EXPORT_SYMBOLS,
	SLOT_DIRECTORY,
	SLOT_PRODUCER,
	SLOT_LANGUAGE,
	SLOT_LINES,
	SLOT_DWO_NAME,
	SLOT_STRING_OFFSETS_BASE,
	SLOT_ADDRESS_BASE,
	SLOT_RANGE_LISTS_BASE,
	SLOT_SPLIT_RANGES_BASE,
	SLOTS,
};

struct attribute_spec {
	int64_t constant; /* The value of a form that takes no room; else 0. */
	uint64_t mask;	  /* Keeps its own bytes, of 8 that are read. */
	uint16_t form;
	uint8_t size;
	uint8_t slot;
};

struct abbrev {
	const uint8_t *declaration; /* Just after its code; NULL once compiled. */
	uint32_t first_spec;
	uint32_t spec_count;
	uint64_t slots; /* A bit for each slot that it has. */
	uint32_t size;	/* Of all its attributes, where `has_fixed_size`. */
	uint16_t tag;
	uint16_t sibling_end; /* Where its DW_FORM_ref4 sibling ends, if that is known; else 0. */
	bool has_children;
	bool has_fixed_size;
};

struct abbrev_table {
	struct unit header;
	const uint8_t *start;
	struct cursor unread;
	VECTOR(struct abbrev) abbrevs; /* In the section's order. */
	size_t in_order;	       /* So many of the first have the codes 1, 2, 3... */
	struct map others;	       /* From any other code to its index + 1. */
	VECTOR(struct attribute_spec) specs;
};

/* The attributes of one DIE. Only the slots that `slots` marks are set. */
struct die_values {
	uint64_t slots;
	struct form_value of[SLOTS];
};

/* Points the table at a unit's abbreviations, and keeps its work if they are the same. */
void abbrev_table_use(struct abbrev_table *table, const struct unit_view *view);
void abbrev_table_release(struct abbrev_table *table);

/* `*abbrev` is NULL for a code that the table lacks, and lasts until the next call. */
MUST_USE struct dwfind_error *abbrev_compile(struct abbrev_table *table, uint64_t code,
					     const struct abbrev **abbrev);

MUST_USE static inline struct dwfind_error *abbrev_find(struct abbrev_table *table, uint64_t code,
							const struct abbrev **abbrev)
{
	if (code - 1 >= table->in_order || table->abbrevs.items[code - 1].declaration)
		return abbrev_compile(table, code, abbrev);
	*abbrev = &table->abbrevs.items[code - 1];
	return NULL;
}

/* Most DIEs can be read with no branch on their forms, which the processor would often mispredict.
 */
static inline void die_read_fixed(struct cursor *cursor, const struct abbrev_table *table,
				  const struct abbrev *abbrev, struct die_values *values)
{
	const uint8_t *at = cursor->at;
	for (uint32_t i = 0; i < abbrev->spec_count; i++) {
		const struct attribute_spec *spec = &table->specs.items[abbrev->first_spec + i];
		uint64_t word;
		memcpy(&word, at, sizeof(word));
		values->of[spec->slot] = (struct form_value){
			spec->form, (le64toh(word) & spec->mask) | (uint64_t)spec->constant, at};
		at += spec->size;
	}
	cursor->at = at;
}

__attribute__((always_inline)) static inline void die_read(struct cursor *cursor,
							   const struct abbrev_table *table,
							   const struct abbrev *abbrev,
							   struct die_values *values)
{
	values->slots = abbrev->slots;
	if (abbrev->has_fixed_size && !cursor->big_endian &&
	    cursor_left(cursor) >= abbrev->size + sizeof(uint64_t)) {
		die_read_fixed(cursor, table, abbrev, values);
		return;
	}
	for (uint32_t i = 0; i < abbrev->spec_count; i++) {
		const struct attribute_spec *spec = &table->specs.items[abbrev->first_spec + i];
		if (spec->size == 0)
			values->of[spec->slot] =
				(struct form_value){spec->form, (uint64_t)spec->constant, NULL};
		else if (spec->slot == SLOT_IGNORED && spec->size != VARIABLE_SIZE)
			cursor_take(cursor, spec->size);
		else
			values->of[spec->slot] =
				value_read(cursor, &table->header, spec->form, spec->size);
	}
}

static inline bool slots_have(uint64_t slots, enum slot slot)
{
	return slots >> slot & 1;
}

static inline bool die_has(const struct die_values *values, enum slot slot)
{
	return slots_have(values->slots, slot);
}

static inline uint64_t die_number(const struct die_values *values, enum slot slot, uint64_t absent)
{
	return die_has(values, slot) ? values->of[slot].number : absent;
}

static inline const char *die_string(const struct unit_view *view, const struct die_values *values,
				     enum slot slot)
{
	return die_has(values, slot) ? value_string(view, &values->of[slot]) : NULL;
}

#endif
