/* Why a value cannot be had, and where it can. */
#include "probe/value.h"

#include "dwarf/lines.h"

#include <inttypes.h>

/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const loss_reasons[] = {
	[LOSS_OPTIMISED_OUT] = "it is optimised out: the compiler recorded no location for it",
	[LOSS_NOT_HERE] = "it is optimised out at this address",
	[LOSS_UNINITIALISED] = "the compiler marks it as not yet initialised here",
	[LOSS_IN_PROLOGUE] = "its stack slot is not filled until after the prologue",
	[LOSS_DAMAGED] = "its location in the debuginfo is damaged",
	[LOSS_DROPPED] = "this clone of the function no longer receives it; probe a caller",
	[LOSS_RETURNED] = "parameters and locals are gone when the function returns; fetch it with "
			  "a second probe, at the entry",
	[LOSS_ENTRY_VALUE] = "it is known only as an entry value, which no register holds here",
	[LOSS_UNSUPPORTED] = "it is computed in a way that no probe can follow, such as with "
			     "floating-point numbers",
	[LOSS_SPLIT] = "it is split over several registers or places",
	[LOSS_THREAD_LOCAL] = "it is thread-local, and a probe cannot find a thread's own copy",
	[LOSS_IMPLICIT_POINTER] =
		"the pointer is optimised out, though what it points to may remain",
	[LOSS_NO_FRAME] = "it is on the stack, and no call frame information tells where",
	[LOSS_UNPLACED] = "the types in BTF do not settle where the calling convention puts it",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

struct dwfind_error *value_refuse(const struct site_scope *scope, struct value *value,
				  enum dwfind_error_code code, const char *format, ...)
{
	const char *reason = arena_adopt(scope->source->arena, FORMAT_ARGUMENTS(format));
	*value = (struct value){.missing = reason, .code = code};
	TRY_ALLOC(value->missing);
	return NULL;
}

static struct dwfind_error *refuse_register(const struct site_scope *scope, uint64_t number,
					    struct value *value)
{
	const struct arch_register *reg = arch_register(scope_maker(scope)->arch, number);
	if (!reg)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "it is in DWARF register %" PRIu64 ", which %s cannot read",
				    number, backend_name(scope));
	return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
			    "it is in %%%s, a %s register, which %s cannot read", reg->name,
			    reg->is_vector ? "vector or floating-point" : "special",
			    backend_name(scope));
}

struct dwfind_error *value_lose(const struct site_scope *scope, const struct dwfind_term *lost,
				struct value *value)
{
	enum loss loss = term_loss(lost);
	if (loss == LOSS_NO_MEMORY)
		return error_no_memory();
	if (loss == LOSS_REGISTER)
		TRY(refuse_register(scope, (lost->operands[0] ?: lost)->number, value));
	else if (loss <= LOSS_NOT_HERE && scope->has_frame && scope->frame.outer->range_count == 0)
		TRY(value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"the compiler folded the function with an identical one, and recorded no "
			"locations; rebuild with -fno-ipa-icf"));
	else
		*value =
			(struct value){.missing = loss_reasons[loss], .code = DWFIND_ERROR_REFUSED};
	value->loss = loss;
	return NULL;
}

struct suggestion {
	const struct variable *variable;
	const struct argument_request *request;
	struct site site;
	struct site_scope scope;
	const struct line_row *best;
};

/* The rows of a function inlined into the site's own have other variables around them. */
static bool is_own_code(const struct frame *frame, uint64_t address)
{
	const struct function_die *all = frame->tree->functions.items;
	for (const struct function_die *inner = frame->function + 1;
	     inner < all + frame->function->end; inner++)
		if (function_holds(frame->tree, inner, address))
			return false;
	return function_holds(frame->tree, frame->function, address);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static struct dwfind_error *try_row(const struct site_scope *origin, const struct line_row *row,
				    struct suggestion *suggestion)
{
	uint64_t from = origin->site->address;
	if (!row->is_statement || row->line == 0 ||
	    (suggestion->best &&
	     distance(row->address, from) >= distance(suggestion->best->address, from)) ||
	    (row->address != origin->frame.entry && !is_own_code(&origin->frame, row->address)))
		return NULL;
	struct value value;
	suggestion->site.address = suggestion->scope.frame.address = row->address;
	suggestion->scope.frame.view = row->view;
	TRY(value_of_variable(&suggestion->scope, suggestion->variable, suggestion->request,
			      &value));
	if (value.term)
		suggestion->best = row;
	return NULL;
}

static struct dwfind_error *find_best_row(const struct site_scope *scope, enum loss loss,
					  struct suggestion *suggestion)
{
	const struct line_table *table;
	AUTO_VECTOR range_list ranges = {0};
	TRY(unit_lines(scope->frame.tree->unit, &table));
	if (loss == LOSS_ENTRY_VALUE && scope->frame.function == scope->frame.outer) {
		uint64_t entry = scope->frame.entry;
		struct line_span rows = line_rows_between(table, entry, entry + 1);
		VECTOR_FOREACH(row, &rows)
			TRY(try_row(scope, row, suggestion));
		if (suggestion->best)
			return NULL;
	}
	TRY(variable_ranges(&scope->frame, suggestion->variable, &ranges));
	VECTOR_FOREACH(range, &ranges) {
		if (range->low >= range->high)
			continue;
		struct line_span rows = line_rows_between(table, range->low, range->high);
		VECTOR_FOREACH(row, &rows)
			TRY(try_row(scope, row, suggestion));
	}
	return NULL;
}

static struct dwfind_error *describe_row(const struct site_scope *scope, const struct line_row *row,
					 struct text *text)
{
	const struct symbols *symbols;
	TRY(image_symbols(scope_image(scope), &symbols));
	const struct symbol *symbol = symbol_holding(symbols, row->address);
	const struct source_file *file = unit_file(scope->frame.tree->unit, row->file);
	if (row->address == scope->frame.entry && scope->frame.function == scope->frame.outer)
		text_append(text, "the function's entry");
	else
		text_printf(text, "%s:%" PRIu32, file ? basename(file->path) : "line", row->line);
	if (symbol)
		text_printf(text, " (%s+%" PRIu64 ")", symbol->name,
			    row->address - symbol->address);
	return NULL;
}

struct dwfind_error *value_suggest_place(const struct site_scope *scope,
					 const struct argument_request *request,
					 struct value *value)
{
	struct suggestion suggestion = {.request = request, .site = *scope->site, .scope = *scope};
	suggestion.scope.site = &suggestion.site;
	suggestion.scope.frame.is_inline_entry = suggestion.scope.frame.is_early = false;
	if (value->loss == LOSS_NONE || !scope->has_frame || scope->is_return ||
	    scope->site->shown.call ||
	    !(suggestion.variable = scope_find(&scope->locals, request->variable)))
		return NULL;
	TRY(find_best_row(scope, value->loss, &suggestion));
	if (!suggestion.best)
		return NULL;

	AUTO_TEXT struct text reason = {0};
	text_printf(&reason, "%s; it can be had at ", value->missing);
	TRY(describe_row(scope, suggestion.best, &reason));
	TRY_ALLOC(value->missing = text_finish(&reason, scope->source->arena));
	return NULL;
}
