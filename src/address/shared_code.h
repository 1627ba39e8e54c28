/* The note on code that goes by more than one name. */
#ifndef ADDRESS_SHARED_CODE_H
#define ADDRESS_SHARED_CODE_H

#include "address/locate.h"

#include <dwfind/sites.h>

/* Which symbols count as other names. */
enum name_choice {
	ALL_NAMES,
	UNRESERVED_NAMES, /* A C library gives most of its functions aliases such as __GI_read. */
};

/* Puts "folded" or "other-names" in front of `notes`, where one applies. */
MUST_USE struct dwfind_error *note_shared_code(struct image *image,
					       const struct source_location *location,
					       enum name_choice choice, struct arena *arena,
					       const struct dwfind_note **notes);

#endif
