/* A column of a function: a value for each instruction, stored as the steps in which it changes. */
#ifndef GO_STEPS_H
#define GO_STEPS_H

#include "go/tables.h"

/* `value` holds from `start` up to `end`, both counted from the function's entry. */
struct go_step {
	uint32_t start;
	uint32_t end;
	int32_t value;
};

struct go_stepper {
	struct go_step step;
	struct cursor code; /* It fails where the steps are damaged. */
	uint32_t limit;
	uint8_t instruction_unit;
};

struct go_stepper go_stepper_for(const struct go_tables *tables, const struct go_function *function,
				 enum go_column column);
/* Moves to the next step, which is not empty. False at the end; an absent column has no steps. */
bool go_stepper_next(struct go_stepper *stepper);

/* A stretch of code that has one place in the source. What is absent is -1. */
struct go_place {
	uint32_t start;
	uint32_t end;
	int32_t file;
	int32_t line;
	int32_t call;
};

typedef VECTOR(struct go_place) go_place_list;

/* Replaces `places` with the function's. They are in order, and cover all of it. */
MUST_USE struct dwfind_error *go_places_read(const struct go_tables *tables,
					     const struct go_function *function,
					     go_place_list *places);

#endif
