#include "points/unwinding.h"

#include "base/symbol_spelling.h"
#include "code/reader.h"

#include <fnmatch.h>

static const struct {
	const char *glob;
	enum hazard_kind kind;
} known_callees[] = {
	{"__cxa_throw*", HAZARD_THROWS},
	{"__cxa_rethrow", HAZARD_THROWS},
	{"_ZSt*__throw_*", HAZARD_THROWS},
	{"_ZSt17rethrow_exception*", HAZARD_THROWS},
	{"_Unwind_RaiseException", HAZARD_THROWS},
	{"_[RZ]*4core9panicking*", HAZARD_THROWS},
	{"_[RZ]*3std9panicking*", HAZARD_THROWS},
	{"swapcontext", HAZARD_SWITCHES_STACKS},
	{"__swapcontext", HAZARD_SWITCHES_STACKS},
	{"setcontext", HAZARD_SWITCHES_STACKS},
	{"__setcontext", HAZARD_SWITCHES_STACKS},
	{"*jump_fcontext", HAZARD_SWITCHES_STACKS},
	{"ontop_fcontext", HAZARD_SWITCHES_STACKS},
};

struct search {
	struct image *image;
	const struct symbols *symbols;
	const struct map *harmless;
	struct map seen;
	VECTOR(const struct symbol *) queue;
	struct hazard *hazard;
	bool has_exceptions; /* The probed function's language has. */
};

static void search_release(struct search *search)
{
	map_release(&search->seen);
	vector_release(&search->queue);
}

static enum hazard_kind hazard_of_name(const char *callee)
{
	for (size_t i = 0; i < COUNT_OF(known_callees); i++)
		if (fnmatch(known_callees[i].glob, callee, 0) == 0)
			return known_callees[i].kind;
	return HAZARD_NONE;
}

/* Clean-up code shows that the compiler expects an exception to pass. */
static bool may_throw_unseen(const struct instruction *call, const struct symbol *target)
{
	if (!call->callee)
		return call->flow == FLOW_CALL && !call->has_target;
	return strcmp(call->callee, "_Unwind_Resume") == 0 ||
	       (!target && starts_with(call->callee, "_Z") && !starts_with(call->callee, "_Zd"));
}

static struct dwfind_error *enqueue(struct search *search, const struct symbol *symbol)
{
	uintptr_t key = (uintptr_t)symbol;
	if (!symbol || map_get(&search->seen, key) ||
	    (search->queue.count > 0 && map_get(search->harmless, key)))
		return NULL;
	TRY(map_put(&search->seen, key, search));
	return VECTOR_PUSH(&search->queue, symbol);
}

static struct dwfind_error *read_calls(struct search *search, const struct symbol *symbol)
{
	struct range code = {symbol->address, symbol->address + symbol->size};
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error =
		code_reader_open(&reader, search->image, code, DECODE_FLOW);
	if (error)
		return take_if_fatal(&error);
	bool is_probed = starts_with(symbol->name, search->queue.items[0]->name);
	const struct instruction *call = &reader.instruction;
	while (code_reader_next(&reader)) {
		bool leaves =
			call->has_target && (call->target < code.low || call->target >= code.high);
		if (!leaves && !call->callee && call->flow != FLOW_CALL)
			continue;
		enum hazard_kind kind = call->callee ? hazard_of_name(call->callee) : HAZARD_NONE;
		if (kind != HAZARD_NONE) {
			*search->hazard = (struct hazard){kind, call->callee};
			return NULL;
		}
		const struct symbol *target =
			call->has_target ? symbol_holding(search->symbols, call->target) : NULL;
		if (is_probed && search->has_exceptions && !search->hazard->kind &&
		    may_throw_unseen(call, target))
			*search->hazard = (struct hazard){HAZARD_MAY_THROW, call->callee};
		TRY(enqueue(search, target));
	}
	return NULL;
}

static bool is_proved(const struct hazard *hazard)
{
	return hazard->kind == HAZARD_THROWS || hazard->kind == HAZARD_SWITCHES_STACKS;
}

struct dwfind_error *find_return_hazard(struct image *image, const struct site *site,
					struct map *harmless, struct hazard *hazard)
{
	*hazard = (struct hazard){HAZARD_NONE, NULL};
	if (!site->symbol)
		return NULL;
	CLEANUP(search_release)
	struct search search = {.image = image, .harmless = harmless, .hazard = hazard};
	search.has_exceptions = is_mangled(site->symbol->name);
	TRY(image_symbols(image, &search.symbols));
	TRY(enqueue(&search, site->symbol));
	for (size_t i = 0; i < search.queue.count && !is_proved(hazard); i++)
		TRY(read_calls(&search, search.queue.items[i]));
	for (size_t i = 0; i < search.queue.count && !is_proved(hazard); i++)
		TRY(map_put(harmless, (uintptr_t)search.queue.items[i], harmless));
	return NULL;
}
