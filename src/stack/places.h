/* All that is known of one code address, worked out once: its unwind rules and its source. */
#ifndef STACK_PLACES_H
#define STACK_PLACES_H

#include "address/locate.h"
#include "stack/mappings.h"
#include "stack/rules.h"

struct place {
	struct module *module;	 /* NULL where no code is mapped. */
	uint64_t address;	 /* As linked; 0 where it lies in no file that is open. */
	uint64_t lookup_address; /* One less, where a call returns there. */
	struct rules rules;
	const struct dwfind_code *code;
};

struct places {
	struct modules modules;
	bool no_inlines;
	size_t code_count;
	struct place *unmapped;
	struct source_location scratch;
};

void places_release(struct places *places);

/* The place lasts as long as `places`. */
MUST_USE struct dwfind_error *place_at(struct places *places, const struct address_space *space,
				       uint64_t address, bool is_return,
				       const struct place **place);

#endif
