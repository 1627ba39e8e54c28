#include "points/function_rows.h"

#include "base/parallel.h"
#include "base/text.h"
#include "dwarf/losses.h"

#include <dwarf.h>

/* A range of an instance, or its entry as an empty one. */
struct piece {
	struct range range;
	uint64_t reach; /* The highest end of this piece and all before it. */
	const struct instance *instance;
};

typedef VECTOR(struct piece) piece_list;

/* The instances in one unit, in file order. */
struct unit_work {
	const struct instance **instances;
	size_t count;
	statement_list statements;
};

struct work {
	const struct definition *definition;
	uint32_t first;
	uint32_t last;
	VECTOR(const struct instance *) instances;
	VECTOR(struct unit_work) units;
	struct unit_losses losses;
};

static void work_release(struct work *work)
{
	VECTOR_FOREACH(unit, &work->units)
		vector_release(&unit->statements);
	vector_release(&work->units);
	vector_release(&work->instances);
	unit_losses_release(&work->losses);
}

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
	VECTOR_FOREACH(die, &tree->functions) {
		bool is_described_here =
			die->is_inlined &&
			debuginfo_unit_of(tree->unit->info, die->link) == tree->unit;
		if ((!die->is_abstract && die->range_count == 0) || is_described_here)
			continue;
		if (die->decl_line != 0 &&
		    (die->decl_line <= definition->decl_line || die->decl_line > *last))
			continue;
		struct identity identity;
		TRY(function_identify(tree, die, &identity));
		if (identity.file == definition->file &&
		    identity.decl_line > definition->decl_line && identity.decl_line <= *last &&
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

static struct dwfind_error *cut_pieces(const struct instance **instances, size_t count,
				       piece_list *pieces)
{
	for (const struct instance **at = instances; at < instances + count; at++) {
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

/* The copy entered at the row, else the innermost one that holds it, else the nearest before. */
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
	if (entered || holder)
		return entered ? entered : holder;
	return before ? before : all[0].instance;
}

struct host {
	const struct work *work;
	const struct function_tree *tree;
	uint32_t last;
	piece_list pieces;
	statement_list *statements;
};

static struct dwfind_error *add_rows(const struct host *host, struct line_span rows)
{
	const struct source_file *file = host->work->definition->file;
	VECTOR_FOREACH(row, &rows) {
		if (!row->is_statement || row->line < host->work->first || row->line > host->last ||
		    unit_file(host->tree->unit, row->file) != file)
			continue;
		const struct instance *owner = owner_of(&host->pieces, row);
		TRY(VECTOR_PUSH(host->statements,
				(struct statement){row, file, host->tree, owner->die, owner}));
	}
	return NULL;
}

static struct dwfind_error *add_host(const struct host *host, const struct line_table *lines,
				     struct range_span ranges)
{
	VECTOR_FOREACH(range, &ranges) {
		const struct line_sequence *last = line_sequence_at(lines, range->low);
		/* Folded functions each have a sequence for the one piece of code. */
		for (const struct line_sequence *at = last; at && at->low == last->low;
		     at = at > lines->sequences.items ? at - 1 : NULL)
			TRY(add_rows(host, sequence_rows_between(at, range->low, range->high)));
	}
	return NULL;
}

static struct dwfind_error *read_unit(const struct work *work, struct unit_work *unit)
{
	const struct function_tree *tree = unit->instances[0]->tree;
	struct host host = {work, tree, work->last, .statements = &unit->statements};
	TRY(last_possible_line(tree, work->definition, &host.last));
	if (host.last < work->first)
		return NULL;
	const struct line_table *lines;
	TRY(unit_lines(tree->unit, &lines));
	for (size_t first = 0, end = 0; first < unit->count; first = end) {
		const struct instance *instance = unit->instances[first];
		const struct function_die *outer = function_outermost(tree, instance->die);
		while (end < unit->count &&
		       function_outermost(tree, unit->instances[end]->die) == outer)
			end++;
		struct dwfind_error *error =
			cut_pieces(unit->instances + first, end - first, &host.pieces);
		if (!error)
			error = add_host(&host, lines,
					 outer->range_count > 0 ? function_ranges(tree, outer)
								: instance->ranges);
		vector_release(&host.pieces);
		TRY(error);
	}
	return NULL;
}

static struct dwfind_error *read_unit_step(void *data, size_t index)
{
	struct work *work = data;
	struct unit_work *unit = &work->units.items[index];
	return unit_losses_add(&work->losses, unit->instances[0]->tree->unit,
			       read_unit(work, unit));
}

static int by_die(const void *left, const void *right)
{
	const struct instance *a = *(const struct instance *const *)left;
	const struct instance *b = *(const struct instance *const *)right;
	return a->die != b->die ? ORDER(a->die->id, b->die->id) : ORDER(a->entry, b->entry);
}

struct dwfind_error *definition_statements(const struct lookup *lookup,
					   const struct definition *definition, uint32_t first,
					   uint32_t last, statement_list *statements)
{
	if (!definition->file)
		return NULL;
	CLEANUP(work_release)
	struct work work = {definition,
			    first > definition->decl_line ? first : definition->decl_line, last,
			    .losses = {0}};
	VECTOR_FOREACH(instance, &definition->instances)
		if (instance->die)
			TRY(VECTOR_PUSH(&work.instances, instance));
	VECTOR_SORT(&work.instances, by_die);
	VECTOR_FOREACH(instance, &work.instances) {
		if (work.units.count == 0 || instance[-1]->tree != instance[0]->tree)
			TRY(VECTOR_PUSH(&work.units, (struct unit_work){.instances = instance}));
		work.units.items[work.units.count - 1].count++;
	}
	TRY(parallel_for(image_context(lookup->image)->jobs, work.units.count, read_unit_step,
			 &work));
	if (work.losses.count > 0)
		unit_losses_warn(&work.losses, lookup->info);
	VECTOR_FOREACH(unit, &work.units)
		VECTOR_FOREACH(statement, &unit->statements)
			TRY(VECTOR_PUSH(statements, *statement));
	return NULL;
}
