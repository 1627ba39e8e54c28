#include "find/index_table.h"

#include "find/names/go_names.h"

#include <limits.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t key_of_name(const char *name, bool is_go)
{
	size_t length = strcspn(name, "<[./");
	if (!name[length] || (name[length] == '<' && !is_go))
		return XXH3_64bits(name, length);
	struct slice last = go_last_name(name);
	const char *slash = memrchr(last.start, '/', last.length);
	name = slash ? slash + 1 : last.start;
	return XXH3_64bits(name, strcspn(name, "<["));
}

uint64_t key_of_die(die_id die)
{
	return XXH3_64bits(&die, sizeof(die));
}

bool index_table_is_sound(struct bytes bytes)
{
	const struct index_table *table = (const void *)bytes.data;
	if (bytes.size < sizeof(*table) || table->unit_bits > sizeof(*table->entries) * CHAR_BIT)
		return false;
	for (size_t i = 0; i <= INDEX_BUCKETS; i++)
		if (table->bucket_starts[i] >
		    (bytes.size - sizeof(*table)) / sizeof(*table->entries))
			return false;
	return true;
}

void index_table_choose(const struct index_table *table, uint64_t key, size_t unit_count,
			bool *chosen)
{
	const uint32_t *starts = &table->bucket_starts[key_bucket(key)];
	uint32_t first_unit = index_entry(table->unit_bits, key, 0);
	for (size_t i = starts[0]; i < starts[1]; i++) {
		uint32_t unit = table->entries[i] ^ first_unit;
		if (unit < unit_count)
			chosen[unit] = true;
	}
}
