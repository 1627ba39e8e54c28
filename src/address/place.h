/* From an address as the user gave it to an image and a link address. */
#ifndef ADDRESS_PLACE_H
#define ADDRESS_PLACE_H

#include "address/query.h"
#include "target/symbols.h"
#include "target/target.h"

#include <dwfind/address.h>

struct query_place {
	struct image *image;
	uint64_t address;
	const struct symbol *symbol; /* The one that the query names, or NULL. */
	bool is_return;
	bool has_twins;		   /* Other symbols have the name, and lead to the same source. */
	bool ends_function_before; /* A return address that was given as a symbol's first byte. */
	bool could_be_name;	   /* It was read as a number, but a function is spelt the same. */
};

/* The address that stands for the place. A return address lies after its call. */
static inline uint64_t place_lookup_address(const struct query_place *place)
{
	return place->address - place->is_return;
}

/* Copies what the caller's `options` hold, which may be NULL, over the defaults. */
MUST_USE struct dwfind_error *address_options_read(const struct dwfind_address_options *options,
						   struct dwfind_address_options *known);

/* The place is in code. Otherwise this fails, with the reason. */
MUST_USE struct dwfind_error *place_query(struct dwfind_target *target,
					  const struct address_query *query,
					  const struct dwfind_address_options *options,
					  struct query_place *place);

/* The part of that for a symbol with an offset. `place->is_return` must be set. */
MUST_USE struct dwfind_error *place_symbol(struct dwfind_target *target,
					   const struct address_query *query,
					   struct query_place *place);

#endif
