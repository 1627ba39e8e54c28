#include "points/lines/function_rows.h"

#include "base/text.h"
#include "functions/function_index.h"
#include "functions/function_lists.h"

#include <dwarf.h>

/* A range of an instance, or its entry as an empty one. */
struct piece {
	struct range range;
	uint64_t reach; /* The highest end of this piece and all before it. */
	const struct instance *instance;
};

typedef VECTOR(struct piece) piece_list;

/* A lambda, a closure or a local class stands amid the lines of the function around it. */
static bool is_nested(const struct function_tree *tree, const struct function_die *die,
		      const struct identity *identity, const char *outer_name)
{
	size_t length = strcspn(outer_name, "<[");
	if (identity->name && strncmp(identity->name, outer_name, length) == 0 &&
	    strchr(identity->name + length, '.'))
		return true;
	const struct function_die *declared = function_tree_find(tree, identity->last);
	die = declared ? declared : die;
	for (uint32_t i = die->scope; i != NO_INDEX; i = tree->scopes.items[i].parent) {
		const struct scope_die *scope = &tree->scopes.items[i];
		if (scope->tag == DW_TAG_namespace && scope->name &&
		    strlen(scope->name) == length && starts_with(outer_name, scope->name))
			return true;
	}
	return !die->is_inlined && die->parent != NO_INDEX;
}

/* The last line that can be the function's: the one before the next function of its file. */
static struct dwfind_error *last_possible_line(const struct function_tree *tree,
					       const struct definition *definition, uint32_t *last)
{
	const declared_function_list *all;
	TRY(unit_definitions(tree->unit, &all));
	size_t next = PARTITION_POINT(i, all->count, all->items[i].line <= definition->decl_line);
	for (; next < all->count && all->items[next].line <= *last; next++) {
		const struct function_die *die = all->items[next].die;
		struct identity identity;
		TRY(function_identify(tree, die, &identity));
		if (identity.file == definition->file &&
		    !is_nested(tree, die, &identity, definition->base_name))
			*last = identity.decl_line - 1;
	}
	return NULL;
}

static int by_start(const void *left, const void *right)
{
	const struct piece *a = left;
	const struct piece *b = right;
	if (a->range.low != b->range.low)
		return ORDER(a->range.low, b->range.low);
	return ORDER(a->instance->die->id, b->instance->die->id);
}

static struct dwfind_error *cut_pieces(const struct host *host, piece_list *pieces)
{
	VECTOR_FOREACH(at, &host->instances) {
		TRY(VECTOR_PUSH(pieces, (struct piece){{(*at)->entry, (*at)->entry}, 0, *at}));
		VECTOR_FOREACH(range, &(*at)->ranges)
			TRY(VECTOR_PUSH(pieces, (struct piece){*range, 0, *at}));
	}
	VECTOR_SORT(pieces, by_start);
	uint64_t reach = 0;
	VECTOR_FOREACH(piece, pieces)
		piece->reach = reach = piece->range.high > reach ? piece->range.high : reach;
	return NULL;
}

static bool comes_before_entry(const struct line_row *row, const struct instance *instance)
{
	return row->address == instance->entry && row->view < instance->die->entry_view;
}

/* The copy entered at the row, else the innermost one that holds it, else the nearest before it. */
static const struct instance *owner_of(const piece_list *pieces, const struct line_row *row)
{
	const struct piece *all = pieces->items;
	size_t after = PARTITION_POINT(i, pieces->count, all[i].range.low <= row->address);
	const struct instance *entered = NULL;
	const struct instance *holder = NULL;
	const struct instance *before = NULL;
	for (size_t i = after; i-- > 0 && (!before || all[i].reach >= row->address);) {
		const struct instance *instance = all[i].instance;
		if (comes_before_entry(row, instance))
			continue;
		if (instance->entry == row->address &&
		    (!entered || instance->die->entry_view > entered->die->entry_view))
			entered = instance;
		if (!holder && row->address < all[i].range.high)
			holder = instance;
		if (!before)
			before = instance;
		if (holder && all[i].range.low < row->address)
			break;
	}
	return entered ?: holder ?: before;
}

/* Whether the function is declared inside another, whose lines then go on after its own. */
static struct dwfind_error *is_local(const struct host *host, bool *is)
{
	const struct function_tree *tree = host->tree;
	struct identity identity;
	TRY(function_identify(tree, host->instances.items[0]->die, &identity));
	const struct function_die *declared = function_tree_find(tree, identity.last);
	*is = declared && declared->parent != NO_INDEX;
	return NULL;
}

struct sieve {
	const struct host *host;
	struct line_bounds bounds;
	piece_list pieces;
	const struct instance *lowest; /* It takes the rows that come before every piece. */
	/* Only for Go, whose ranges are exact, and whose functions may have no line to end others.
	 */
	const struct function_index *index;
	bool has_markers;
	bool is_local;
};

static void sieve_release(struct sieve *sieve)
{
	vector_release(&sieve->pieces);
}

/* Only a marker can lie outside the ranges of its copy. */
static bool may_own(const struct sieve *sieve, const struct instance *owner, uint64_t address)
{
	if (sieve->has_markers && (!sieve->is_local || address == owner->entry))
		return true;
	return ranges_hold(owner->ranges, address);
}

/* Whether the code is of a function inlined into the owner, other than one of its closures. */
static struct dwfind_error *is_callees(const struct sieve *sieve, const struct instance *owner,
				       uint64_t address, bool *is)
{
	const struct host *host = sieve->host;
	const struct function_die *die =
		sieve->index ? function_index_innermost(sieve->index, address) : NULL;
	*is = false;
	if (!die || die == owner->die)
		return NULL;
	struct identity identity;
	TRY(function_identify(host->tree, die, &identity));
	*is = !is_nested(host->tree, die, &identity, host->definition->base_name);
	return NULL;
}

static struct dwfind_error *add_rows(const struct sieve *sieve, struct line_span rows,
				     statement_list *statements)
{
	const struct host *host = sieve->host;
	struct line_bounds bounds = sieve->bounds;
	const struct source_file *file = host->definition->file;
	VECTOR_FOREACH(row, &rows) {
		if (!row->is_statement || row->line < bounds.first || row->line > bounds.last ||
		    unit_file(host->tree->unit, row->file) != file)
			continue;
		const struct instance *owner = owner_of(&sieve->pieces, row) ?: sieve->lowest;
		bool is_foreign;
		TRY(is_callees(sieve, owner, row->address, &is_foreign));
		if (!is_foreign && may_own(sieve, owner, row->address))
			TRY(VECTOR_PUSH(statements, (struct statement){row, file, host->tree,
								       owner->die, owner}));
	}
	return NULL;
}

/* Without markers, a copy that starts on the line where the last one ended gets no statement row.
 */
static struct dwfind_error *add_carried_row(const struct sieve *sieve,
					    const struct line_table *lines,
					    const struct instance *instance,
					    statement_list *statements)
{
	const struct line_row *row = line_row_at(lines, instance->entry);
	const struct line_row *before = line_row_at(lines, instance->entry - 1);
	if (instance->kind != INSTANCE_INLINED || !row || !before || row->file != before->file ||
	    row->line != before->line || (row != before && row->is_statement))
		return NULL;
	const struct function_die *outer = function_outermost(instance->tree, instance->die);
	if (!function_holds(instance->tree, outer, row->address))
		return NULL;
	struct line_row *carried;
	TRY_ALLOC(carried = arena_copy(debuginfo_arena(instance->tree->unit->info), row, 1,
				       sizeof(*row)));
	carried->address = instance->entry;
	carried->is_statement = true;
	return add_rows(sieve, (struct line_span){carried, 1}, statements);
}

/* Of the statements from `first` on. The search for the next function ends with their lines. */
static struct dwfind_error *drop_later_functions(const struct host *host, size_t first,
						 statement_list *statements)
{
	uint32_t last = 0;
	for (size_t i = first; i < statements->count; i++)
		if (statements->items[i].row->line > last)
			last = statements->items[i].row->line;
	if (last > host->definition->decl_line)
		TRY(last_possible_line(host->tree, host->definition, &last));
	size_t kept = first;
	for (size_t i = first; i < statements->count; i++)
		if (statements->items[i].row->line <= last)
			statements->items[kept++] = statements->items[i];
	statements->count = kept;
	return NULL;
}

struct dwfind_error *host_statements(const struct host *host, struct line_bounds bounds,
				     statement_list *statements)
{
	const struct definition *definition = host->definition;
	if (bounds.first < definition->decl_line)
		bounds.first = definition->decl_line;
	if (!definition->file || bounds.last < bounds.first)
		return NULL;
	const struct line_table *lines;
	TRY(unit_lines(host->tree->unit, &lines));
	CLEANUP(sieve_release)
	struct sieve sieve = {host, bounds, .has_markers = marks_statements(host->tree)};
	TRY(is_local(host, &sieve.is_local));
	TRY(cut_pieces(host, &sieve.pieces));
	if (host->tree->language == DW_LANG_Go)
		TRY(unit_function_index(host->tree->unit, &sieve.index));
	sieve.lowest = host->instances.items[0];
	VECTOR_FOREACH(at, &host->instances)
		if ((*at)->entry < sieve.lowest->entry)
			sieve.lowest = *at;
	size_t first = statements->count;
	VECTOR_FOREACH(range, &host->ranges) {
		const struct line_sequence *last = line_sequence_at(lines, range->low);
		/* Folded functions each have a sequence for the one piece of code. */
		for (const struct line_sequence *at = last; at && at->low == last->low;
		     at = at > lines->sequences.items ? at - 1 : NULL)
			TRY(add_rows(&sieve, sequence_rows_between(at, range->low, range->high),
				     statements));
	}
	if (!sieve.has_markers)
		VECTOR_FOREACH(at, &host->instances)
			TRY(add_carried_row(&sieve, lines, *at, statements));
	return drop_later_functions(host, first, statements);
}
