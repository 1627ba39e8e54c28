/* The index of names as one block of bytes, which is the same in memory and in the cache. */
#ifndef FIND_INDEX_TABLE_H
#define FIND_INDEX_TABLE_H

#include "dwarf/debuginfo.h"

enum {
	INDEX_BUCKETS = 1 << 10,
};

/* A key is a hash. Its top bits are the bucket, and an entry has its low bits above a unit's index.
 */
struct index_table {
	uint32_t unit_bits;
	/* Not where a unit is damaged or lies in another file: the scan then says what is read. */
	bool chooses_units;
	bool links_cross_units;
	bool has_clang_unit;
	uint32_t bucket_starts[INDEX_BUCKETS + 1];
	uint32_t entries[];
};

/* The names are a second block. Each is a byte of these flags, and then a string. */
enum name_flags {
	NAME_IS_OFFERED = 1 << 0, /* It may be suggested for a typo. */
	NAME_IS_PLAIN = 1 << 1,	  /* Its unit is in C, where a glob sees a name as it is. */
};

/* The units that any glob has to read, since their names are not all plain. */
#define KEY_OF_OTHER_UNITS UINT64_C(0x9e3779b97f4a7c15)

/* Of a name's last part, without the arguments of a template or a generic. */
uint64_t key_of_name(const char *name, bool is_go);
uint64_t key_of_die(die_id die);

static inline size_t key_bucket(uint64_t key)
{
	return key / (UINT64_MAX / INDEX_BUCKETS + 1);
}

static inline uint32_t index_entry(uint32_t unit_bits, uint64_t key, uint32_t unit)
{
	return (uint32_t)(key << unit_bits) | unit;
}

/* False where `bytes` could not be read as a table without leaving them. */
bool index_table_is_sound(struct bytes bytes);
/* Sets `chosen`, which has an item for each of `unit_count` units, for those that have the key. */
void index_table_choose(const struct index_table *table, uint64_t key, size_t unit_count,
			bool *chosen);

#endif
