/*
 * The machine code says where a call goes, since a call site names only a source function, which
 * may have several copies or be in any library. Nor do all compilers describe all calls.
 */
#include "stack/calls/routines.h"

#include "base/symbol_spelling.h"
#include "functions/function_graph.h"
#include "functions/owners.h"
#include "functions/rows.h"
#include "functions/start.h"

void routines_release(struct routines *routines)
{
	map_release(&routines->clobbers);
	map_release(&routines->calls);
	map_release(&routines->by_function);
	arena_release(&routines->arena);
}

static bool is_in_section(struct image *image, uint64_t address, const char *prefix)
{
	const struct section *section = image_section_at(image, address);
	return section && starts_with(section->name, prefix);
}

bool is_in_stubs(struct image *image, uint64_t address)
{
	return is_in_section(image, address, ".plt") || is_in_section(image, address, ".iplt");
}

uint64_t stub_slot_at(struct image *image, uint64_t address)
{
	const struct arch *arch = image_arch(image);
	if (!arch->frames->plt_slot || !is_in_stubs(image, address))
		return 0;
	/* One instruction in, since the first may be a landing pad. */
	return arch->frames->plt_slot(image_bytes_at(image, address), address,
				      arch->instruction_alignment);
}

/* Of all memory, only a slot of the loader's is sure to hold what it did at the call. */
static struct dwfind_error *read_target(const struct term_maker *maker, struct image *image,
					uint64_t address, const struct dwfind_term **target)
{
	struct instruction call;
	TRY(code_read_at(image, address, &call));
	const struct operand *operand = &call.operands[0];
	*target = term_missing(LOSS_UNSUPPORTED);
	if (call.has_target && !call.is_via_thunk)
		*target = term_address(maker, call.target);
	else if (!call.has_operands || call.operand_count == 0 || call.flow == FLOW_PLAIN)
		return NULL;
	else if (operand->kind == OPERAND_REGISTER && call.flow == FLOW_CALL)
		*target = term_register(maker, (uint64_t)operand->base);
	else if (operand->kind == OPERAND_MEMORY && operand->base == NO_REGISTER &&
		 operand->index == NO_REGISTER && !operand->has_segment &&
		 is_in_section(image, (uint64_t)operand->value, ".got"))
		*target = term_load(maker, term_address(maker, (uint64_t)operand->value),
				    word_bits(maker->arch), false);
	return NULL;
}

static struct dwfind_error *add_tail_call(const struct term_maker *maker, struct routine *routine,
					  const struct flow_node *node)
{
	struct tail_call call = {.end = node->address + node->size};
	const struct call_site *site =
		call_site_of(&routine->sites, (struct range){node->address, call.end});
	/* Only its site tells a function's tail call of itself from a loop. */
	call.is_certain = (site && site->is_tail) || node->exit == EXIT_TAIL_CALL;
	if (!call.is_certain &&
	    (routine->has_site_for_each_tail_call ||
	     (node->exit != EXIT_INDIRECT_TAIL_CALL && node->exit != EXIT_UNKNOWN)))
		return NULL;
	call.is_certain |= node->exit == EXIT_INDIRECT_TAIL_CALL;
	TRY(read_target(maker, routine->image, node->address, &call.target));
	return VECTOR_PUSH(&routine->tail_calls, call);
}

static bool may_have_tail_calls(const struct routine *routine)
{
	VECTOR_FOREACH(site, &routine->sites)
		if (site->is_tail)
			return true;
	return !routine->has_site_for_each_tail_call;
}

static struct dwfind_error *read_tail_calls(const struct term_maker *maker, struct routine *routine)
{
	AUTO_FLOW_GRAPH struct flow_graph own = {0};
	const struct function_graph *graph = NULL;
	if (routine->function.die)
		TRY(function_graph(routine->function.tree, routine->function.die, &graph));
	else
		TRY(symbol_graph_read(routine->image, routine->symbol, &own));
	const struct flow_graph *flow = graph ? &graph->flow : &own;
	if (flow->nodes.count == 0)
		return VECTOR_PUSH(&routine->tail_calls,
				   (struct tail_call){.target = term_missing(LOSS_UNSUPPORTED)});
	VECTOR_FOREACH(node, &flow->nodes)
		TRY(add_tail_call(maker, routine, node));
	return NULL;
}

static struct dwfind_error *read_sites(struct routine *routine)
{
	struct frame frame;
	TRY(frame_init(routine->function.tree, routine->function.die, routine->entry, 0, &frame));
	routine->entry = frame.entry;
	routine->has_site_for_each_tail_call = call_sites_hold_all_tail_calls(&frame);
	return call_sites_read(&frame, &routine->sites);
}

static struct dwfind_error *read_routine(struct arena *arena, struct routine *routine)
{
	struct term_maker maker = {arena, image_arch(routine->image)};
	/* Without its DIEs, the function's code still shows its jumps. */
	AUTO_ERROR struct dwfind_error *error = routine->function.die ? read_sites(routine) : NULL;
	TRY(take_if_fatal(&error));
	if (may_have_tail_calls(routine))
		TRY(read_tail_calls(&maker, routine));
	TRY(VECTOR_SETTLE(&routine->sites, arena));
	return VECTOR_SETTLE(&routine->tail_calls, arena);
}

static struct dwfind_error *identify(struct image *image, uint64_t address, struct routine *routine)
{
	const struct symbols *symbols;
	struct function_ref *function = &routine->function;
	TRY(image_symbols(image, &symbols));
	const struct symbol *symbol = symbol_holding(symbols, address);
	TRY(function_holding(image, address, function));
	if (!function->die && symbol)
		TRY(function_of_symbol(image, symbol, function));
	if (function->die)
		function->die = function_outermost(function->tree, function->die);
	else if (symbol && !is_cold_symbol(symbol->name) && !is_stub_symbol(symbol->name))
		routine->symbol = symbol;
	routine->entry = routine->symbol ? routine->symbol->address : address;
	return NULL;
}

struct dwfind_error *routine_at(struct routines *routines, struct image *image, uint64_t address,
				const struct routine **routine)
{
	struct routine found = {.image = image};
	*routine = NULL;
	if (!is_in_stubs(image, address))
		TRY(identify(image, address, &found));
	uintptr_t key =
		found.function.die ? (uintptr_t)found.function.die : (uintptr_t)found.symbol;
	if (!key || (*routine = map_get(&routines->by_function, key)))
		return NULL;
	struct dwfind_error *error = read_routine(&routines->arena, &found);
	struct routine *kept =
		error ? NULL : arena_copy(&routines->arena, &found, 1, sizeof(found));
	if (!kept) {
		vector_release(&found.sites);
		vector_release(&found.tail_calls);
		return error ?: error_no_memory();
	}
	*routine = kept;
	return map_put(&routines->by_function, key, kept);
}

/* A nearby start of an instruction, since code can be decoded only forwards. */
static struct dwfind_error *find_start(const struct place *place, const struct routine *caller,
				       uint64_t *start)
{
	const struct line_row *row = NULL;
	*start = place->address - sizeof(uint32_t);
	if (image_arch(place->module->image)->instruction_alignment == sizeof(uint32_t))
		return NULL;
	if (caller && caller->function.die)
		TRY(function_row_at(caller->function, place->address - 1, &row));
	*start = place->rules.fde ? place->rules.fde->low : place->address - place->code->offset;
	if (row && row->address > *start && row->address < place->address)
		*start = row->address;
	return NULL;
}

/* Leaves `address` alone where neither a call nor a jump ends at the place. */
static struct dwfind_error *find_call(const struct place *place, const struct routine *caller,
				      uint64_t *address)
{
	struct image *image = place->module->image;
	struct range code = {.high = place->address};
	TRY(find_start(place, caller, &code.low));
	if (code.high - code.low > MOST_CODE_BYTES)
		return NULL;
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error = code_reader_open(&reader, image, code, DECODE_FLOW);
	TRY(take_if_fatal(&error));
	while (!error && code_reader_next(&reader)) {
		enum flow flow = reader.instruction.flow;
		if (reader.at == code.high && flow >= FLOW_CALL && flow <= FLOW_INDIRECT_JUMP)
			*address = reader.instruction.address;
	}
	return NULL;
}

static struct dwfind_error *describe_call(const struct term_maker *maker, struct range instruction,
					  struct call *call)
{
	const struct dwfind_term *described;
	struct function_ref function = call->caller->function;
	const struct call_site *site = call_site_of(&call->caller->sites, instruction);
	if (!site)
		return NULL;
	TRY(frame_init(function.tree, function.die, instruction.high - 1, LAST_VIEW, &call->frame));
	call->site = site;
	if (call->target->kind == DWFIND_TERM_ADDRESS || call->target->kind == DWFIND_TERM_LOAD)
		return NULL;
	TRY(call_site_target(maker, &call->frame, site, &described));
	if (!term_is_missing(described))
		call->target = described;
	return NULL;
}

struct dwfind_error *call_before(struct routines *routines, const struct place *place,
				 const struct call **call)
{
	if ((*call = map_get(&routines->calls, (uintptr_t)place)))
		return NULL;
	struct image *image = place->module->image;
	struct term_maker maker = {&routines->arena, image_arch(image)};
	struct call *made;
	uint64_t address = 0;
	TRY_ALLOC(*call = made = ARENA_NEW(&routines->arena, struct call, 1));
	made->target = term_missing(LOSS_UNSUPPORTED);
	TRY(routine_at(routines, image, place->address - 1, &made->caller));
	TRY(find_call(place, made->caller, &address));
	if (address)
		TRY(read_target(&maker, image, address, &made->target));
	struct range instruction = {address ?: place->address - 1, place->address};
	if (made->caller)
		TRY(context_tolerate(image_context(image),
				     describe_call(&maker, instruction, made)));
	return map_put(&routines->calls, (uintptr_t)place, made);
}
