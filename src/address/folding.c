#include "address/folding.h"

#include "base/path.h"
#include "base/symbol_spelling.h"

static bool is_named_by(const struct identity *identity, const struct symbol *symbol)
{
	const char *name = symbol_name_of(identity);
	return symbol && name && is_made_from(symbol->name, name);
}

struct dwfind_error *choose_claim(const struct claims *claims, const struct symbol *symbol,
				  const struct claim **chosen)
{
	*chosen = claims->items;
	if (claims->count == 1)
		return NULL;
	bool chosen_is_named = false;
	VECTOR_FOREACH(claim, claims) {
		struct identity identity;
		TRY(function_identify(claim->index->tree, claim->function, &identity));
		bool is_named = is_named_by(&identity, symbol);
		if (is_named != chosen_is_named ? is_named
						: claim->function->id < (*chosen)->function->id) {
			*chosen = claim;
			chosen_is_named = is_named;
		}
	}
	return NULL;
}

static struct dwfind_error *declaration_of(struct unit_index *index, const struct function_die *die,
					   struct source_frame *declared)
{
	struct identity identity;
	TRY(function_identify(index->tree, die, &identity));
	*declared = (struct source_frame){
		.file = identity.file ? identity.file->path : NULL,
		.line = identity.decl_line,
	};
	return unit_index_name(index, die, &declared->function);
}

/* Units may reach one header by different paths. */
static bool is_same_function(const struct source_frame *a, const struct source_frame *b)
{
	return a->line == b->line && compare_strings(a->function, b->function) == 0 &&
	       (!a->file || !b->file ||
		strcmp(path_last_component(a->file), path_last_component(b->file)) == 0);
}

static struct dwfind_error *add_folded(const struct claim *chosen, struct unit_index *index,
				       const struct function_die *die,
				       struct source_location *location)
{
	struct source_frame own, other;
	TRY(declaration_of(chosen->index, chosen->function, &own));
	TRY(declaration_of(index, die, &other));
	/* An assembler describes each alias as a function, but gives it no line. */
	if (!other.function || other.line == 0 || is_same_function(&own, &other))
		return NULL;
	VECTOR_FOREACH(known, &location->folded)
		if (is_same_function(known, &other))
			return NULL;
	return VECTOR_PUSH(&location->folded, other);
}

struct dwfind_error *list_folded(const struct claims *claims, const struct claim *chosen,
				 struct symbol_span aliases, struct source_location *location)
{
	/* gold leaves each function its addresses. */
	VECTOR_FOREACH(claim, claims)
		if (claim != chosen)
			TRY(add_folded(chosen, claim->index, claim->function, location));

	/* lld and GCC leave the others only their symbols. */
	for (size_t i = 0; aliases.count > 1 && i < aliases.count && i < MAX_CLAIMS; i++) {
		const struct function_die *die;
		TRY(unit_index_codeless(chosen->index, aliases.items[i].name, &die));
		if (die)
			TRY(add_folded(chosen, chosen->index, die, location));
	}
	return NULL;
}

/* How far below a function's declaration a sequence starts; the most there is, if not below. */
static uint32_t distance_from(const struct identity *function, const struct unit *unit,
			      const struct line_sequence *sequence)
{
	const struct line_row *first = sequence->rows.items;
	if (sequence->rows.count == 0 || first->line < function->decl_line ||
	    unit_file(unit, first->file) != function->file)
		return UINT32_MAX;
	return first->line - function->decl_line;
}

struct dwfind_error *claimed_row(const struct claim *claim, uint64_t address,
				 const struct line_row **row)
{
	const struct line_table *table = claim->index->lines;
	*row = table ? line_row_at(table, address) : NULL;
	if (!*row)
		return NULL;
	const struct line_sequence *sequences = table->sequences.items;
	size_t after = PARTITION_POINT(i, table->sequences.count, sequences[i].low <= address);
	if (after < 2 || sequences[after - 2].low != sequences[after - 1].low)
		return NULL;

	struct identity function;
	TRY(function_identify(claim->index->tree, claim->function, &function));
	uint32_t least = UINT32_MAX;
	for (size_t at = after; at > 0 && sequences[at - 1].low == sequences[after - 1].low; at--) {
		const struct line_sequence *sequence = &sequences[at - 1];
		struct line_span rows = sequence->rows;
		uint32_t distance = distance_from(&function, claim->index->unit, sequence);
		size_t before = PARTITION_POINT(i, rows.count, rows.items[i].address <= address);
		if (distance < least && before > 0 && address < sequence->high) {
			least = distance;
			*row = &rows.items[before - 1];
		}
	}
	return NULL;
}
