/* Joins the lines of an oops that tell of one place: its program counter, code and registers. */
#ifndef ADDRESS_LOGS_OOPS_FAULT_H
#define ADDRESS_LOGS_OOPS_FAULT_H

#include "address/logs/oops_registers.h"

/* Start with it zeroed. */
struct oops_fault {
	struct query_place counter; /* It has no image where it is unknown. */
	struct register_dump registers;
	unsigned lines_left; /* In which the registers may still come. */
	bool is_in_program;
};

/*
 * Takes each record in turn, with the place of any program counter in it. Fills in `detail`, unless
 * that is NULL; its `lead` counts from the record.
 */
MUST_USE struct dwfind_error *oops_fault_read(struct oops_fault *fault, struct image *kernel,
					      const char *record, const struct query_place *counter,
					      struct arena *arena,
					      struct dwfind_oops_detail *detail);

#endif
