/* The registers that an oops dumps over several lines, and the variables that they hold. */
#ifndef ADDRESS_LOGS_OOPS_REGISTERS_H
#define ADDRESS_LOGS_OOPS_REGISTERS_H

#include "address/place.h"

#include <dwfind/logs.h>

enum {
	MAX_DUMPED_REGISTERS = 32,
};

struct register_dump {
	uint64_t values[MAX_DUMPED_REGISTERS]; /* By DWARF number. */
	uint32_t known;
	bool has_repeat; /* So the lines of two processors are mixed. */
	bool is_complete;
};

/* Takes the registers of one record. Gives where the first of them stands, or NULL for none. */
const char *register_dump_read(struct register_dump *dump, const struct arch *arch,
			       const char *record);

/* Missing or damaged debuginfo gives none. */
MUST_USE struct dwfind_error *
register_dump_variables(const struct register_dump *dump, const struct query_place *counter,
			struct arena *arena, const struct dwfind_oops_variable **variables);

#endif
