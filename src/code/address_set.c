#include "code/address_set.h"

enum {
	BLOCK_BITS = 10,
	ADDRESSES_PER_CHAIN = 4,
};

struct dwfind_error *address_set_index(struct address_set *set)
{
	size_t count = set->addresses.count;
	if (count == 0)
		return NULL;
	if (count >= UINT32_MAX)
		return error_no_memory();
	size_t chain_count = 1;
	while (chain_count * ADDRESSES_PER_CHAIN < count)
		chain_count *= 2;
	TRY_ALLOC(set->first = calloc(chain_count, sizeof(*set->first)));
	TRY_ALLOC(set->next = calloc(count, sizeof(*set->next)));
	set->chain_count = chain_count;

	for (uint32_t i = 0; i < count; i++) {
		size_t chain = (set->addresses.items[i] >> BLOCK_BITS) & (chain_count - 1);
		set->next[i] = set->first[chain];
		set->first[chain] = i + 1;
	}
	return NULL;
}

const uint64_t *address_set_find(const struct address_set *set, uint64_t start, uint64_t end)
{
	if (start >= end)
		return NULL;
	uint64_t first_block = start >> BLOCK_BITS;
	uint64_t block_count = ((end - 1) >> BLOCK_BITS) - first_block + 1;
	for (size_t i = 0; i < block_count && i < set->chain_count; i++) {
		uint32_t link = set->first[(first_block + i) & (set->chain_count - 1)];
		for (; link; link = set->next[link - 1]) {
			uint64_t address = set->addresses.items[link - 1];
			if (start <= address && address < end)
				return &set->addresses.items[link - 1];
		}
	}
	return NULL;
}

void address_set_release(struct address_set *set)
{
	vector_release(&set->addresses);
	free(set->first);
	free(set->next);
	*set = (struct address_set){0};
}
