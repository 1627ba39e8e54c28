#include "go/steps.h"

#include <sys/param.h>

struct go_stepper go_stepper_for(const struct go_tables *tables, const struct go_function *function,
				 enum go_column column)
{
	uint32_t offset = function->columns[column];
	struct go_stepper stepper = {
		.step.value = -1,
		.code = cursor_over(offset ? bytes_from(tables->steps, offset) : (struct bytes){0},
				    false),
		.limit = function->size,
		.instruction_unit = tables->instruction_unit,
	};
	stepper.code.failed = offset != 0 && cursor_left(&stepper.code) == 0;
	return stepper;
}

bool go_stepper_next(struct go_stepper *stepper)
{
	struct go_step *step = &stepper->step;
	struct cursor *code = &stepper->code;
	for (bool is_first = step->end == 0; cursor_left(code) > 0; is_first = false) {
		/* The lowest bit is the sign. Only the first step may leave the value as it is. */
		uint32_t change = (uint32_t)cursor_uleb(code);
		if (change == 0 && !is_first)
			break;
		uint64_t size = (uint64_t)(uint32_t)cursor_uleb(code) * stepper->instruction_unit;
		if (code->failed || size > stepper->limit - step->end) {
			cursor_fail(code);
			break;
		}
		step->value = (int32_t)((uint32_t)step->value + (-(change & 1) ^ change >> 1));
		step->start = step->end;
		step->end += (uint32_t)size;
		if (size > 0)
			return true;
	}
	code->at = code->end;
	return false;
}

/* The step that holds `offset`, which only grows from call to call. */
static struct go_step step_holding(struct go_stepper *stepper, uint32_t offset)
{
	if (offset < stepper->step.end || go_stepper_next(stepper))
		return stepper->step;
	return (struct go_step){offset, stepper->limit, -1};
}

struct dwfind_error *go_places_read(const struct go_tables *tables,
				    const struct go_function *function, go_place_list *places)
{
	struct go_stepper files = go_stepper_for(tables, function, GO_FILE);
	struct go_stepper lines = go_stepper_for(tables, function, GO_LINE);
	struct go_stepper calls = go_stepper_for(tables, function, GO_CALL);
	places->count = 0;
	for (uint32_t start = 0, end; start < function->size; start = end) {
		struct go_step file = step_holding(&files, start);
		struct go_step line = step_holding(&lines, start);
		struct go_step call = step_holding(&calls, start);
		end = MIN(file.end, MIN(line.end, call.end));
		TRY(VECTOR_PUSH(places,
				(struct go_place){start, end, file.value, line.value, call.value}));
	}
	if (files.code.failed || lines.code.failed || calls.code.failed)
		return go_function_damaged(function, "its lines cannot be decoded");
	return NULL;
}
