/* A set of addresses that is filled once, with no sort, and then asked about short ranges. */
#ifndef CODE_ADDRESS_SET_H
#define CODE_ADDRESS_SET_H

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed set is empty. Push to `addresses`, and then call address_set_index(). */
struct address_set {
	VECTOR(uint64_t) addresses;
	/* Chains of the addresses in one block of code. A link is an index plus 1. */
	uint32_t *first;
	uint32_t *next;
	size_t chain_count;
};

MUST_USE struct dwfind_error *address_set_index(struct address_set *set);
/* One of `addresses` from `start` up to `end`, or NULL. */
const uint64_t *address_set_find(const struct address_set *set, uint64_t start, uint64_t end);
void address_set_release(struct address_set *set);

static inline bool address_set_has(const struct address_set *set, uint64_t address)
{
	return address_set_find(set, address, address + 1);
}

#endif
