#include "functions/rows.h"

#include "base/text.h"
#include "dwarf/producer.h"
#include "functions/function_index.h"
#include "functions/function_lists.h"

#include <dwarf.h>

bool marks_statements(const struct function_tree *tree)
{
	const char *producer = tree->producer;
	if (!producer_is_gnu(producer) || starts_with(producer, "GNU AS") ||
	    debuginfo_is_rewritten(tree->unit->info))
		return false;
	if (strstr(producer, " -"))
		return producer_records_optimising(producer);
	/* The switches are not recorded, but views come only with -gstatement-frontiers. */
	VECTOR_FOREACH(die, &tree->functions)
		if (die->entry_view != 0)
			return true;
	return false;
}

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
					       const struct copies *copies, uint32_t *last)
{
	const declared_function_list *all;
	TRY(unit_definitions(tree->unit, &all));
	size_t next = PARTITION_POINT(i, all->count, all->items[i].line <= copies->decl_line);
	for (; next < all->count && all->items[next].line <= *last; next++) {
		const struct function_die *die = all->items[next].die;
		struct identity identity;
		TRY(function_identify(tree, die, &identity));
		if (identity.file == copies->file && !is_nested(tree, die, &identity, copies->name))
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

static struct dwfind_error *add_pieces(const struct instance *copy, piece_list *pieces)
{
	TRY(VECTOR_PUSH(pieces, (struct piece){{copy->entry, copy->entry}, 0, copy}));
	VECTOR_FOREACH(range, &copy->ranges)
		TRY(VECTOR_PUSH(pieces, (struct piece){*range, 0, copy}));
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

struct sieve {
	const struct copies *copies;
	const struct function_tree *tree;
	struct line_bounds bounds;
	enum row_choice choice;
	/* Copies of other functions with the same lines: other instantiations, or a macro's others.
	 */
	VECTOR(struct instance) rivals;
	piece_list pieces;	       /* Of the copies and their rivals, by address. */
	const struct instance *lowest; /* It takes the rows that come before every piece. */
	/* Only for Go, whose ranges are exact, and whose functions may have no line to end others.
	 */
	const struct function_index *index;
	bool has_frontiers;
	bool is_local; /* It is declared inside another function, whose lines go on after its own.
			*/
};

static void sieve_release(struct sieve *sieve)
{
	vector_release(&sieve->rivals);
	vector_release(&sieve->pieces);
}

/* A macro such as SYSCALL_DEFINE makes a wrapper on the line of the body, which it stands for. */
static bool is_wrapped(const struct sieve *sieve, const struct function_die *die, const char *name)
{
	const char *own = sieve->copies->name;
	size_t length = strcspn(own, "<[");
	if (!name || (strcspn(name, "<[") == length && strncmp(name, own, length) == 0))
		return false;
	VECTOR_FOREACH(copy, &sieve->copies->instances)
		if ((*copy)->die < die && die < sieve->tree->functions.items + (*copy)->die->end)
			return true;
	return false;
}

static struct dwfind_error *find_rivals(struct sieve *sieve, const struct identity *own)
{
	const struct function_tree *tree = sieve->tree;
	struct instance_span asked = sieve->copies->instances;
	const struct function_die *host = function_outermost(tree, asked.items[0]->die);
	const struct symbols *symbols;
	TRY(image_symbols(debuginfo_image(tree->unit->info), &symbols));
	size_t next = 0;
	for (const struct function_die *die = host; die < tree->functions.items + host->end;
	     die++) {
		while (next < asked.count && asked.items[next]->die < die)
			next++;
		if ((next < asked.count && asked.items[next]->die == die) ||
		    (die != host && !die->is_inlined) || !die_is_instance(tree, die))
			continue;
		struct identity other;
		TRY(function_identify(tree, die, &other));
		if (other.decl_line != own->decl_line || other.file != own->file ||
		    is_wrapped(sieve, die, other.name))
			continue;
		struct instance rival;
		TRY(instance_of_die(symbols, (struct function_ref){tree, die}, NULL, &rival));
		TRY(VECTOR_PUSH(&sieve->rivals, rival));
	}
	return NULL;
}

static bool is_rival(const struct sieve *sieve, const struct instance *copy)
{
	return (uintptr_t)copy - (uintptr_t)sieve->rivals.items <
	       sieve->rivals.count * sizeof(*copy);
}

static struct dwfind_error *sieve_prepare(struct sieve *sieve)
{
	const struct function_tree *tree = sieve->tree;
	struct identity identity;
	TRY(function_identify(tree, sieve->copies->instances.items[0]->die, &identity));
	const struct function_die *declared = function_tree_find(tree, identity.last);
	sieve->is_local = declared && declared->parent != NO_INDEX;
	sieve->has_frontiers = marks_statements(tree);
	if (tree->language == DW_LANG_Go)
		TRY(unit_function_index(tree->unit, &sieve->index));
	TRY(find_rivals(sieve, &identity));
	VECTOR_FOREACH(copy, &sieve->copies->instances)
		TRY(add_pieces(*copy, &sieve->pieces));
	VECTOR_FOREACH(rival, &sieve->rivals)
		TRY(add_pieces(rival, &sieve->pieces));
	VECTOR_SORT(&sieve->pieces, by_start);
	uint64_t reach = 0;
	VECTOR_FOREACH(piece, &sieve->pieces)
		piece->reach = reach = piece->range.high > reach ? piece->range.high : reach;
	sieve->lowest = sieve->pieces.count ? sieve->pieces.items->instance
					    : sieve->copies->instances.items[0];
	return NULL;
}

/* Only GCC's statement rows can lie outside the ranges of their copy. */
static bool may_own(const struct sieve *sieve, const struct instance *owner,
		    const struct line_row *row)
{
	if (sieve->has_frontiers && row->is_statement &&
	    (!sieve->is_local || row->address == owner->entry))
		return true;
	return ranges_hold(owner->ranges, row->address);
}

/* Whether the code is of a function inlined into the owner, other than one of its closures. */
static struct dwfind_error *is_callees(const struct sieve *sieve, const struct instance *owner,
				       uint64_t address, bool *is)
{
	const struct function_die *die =
		sieve->index ? function_index_innermost(sieve->index, address) : NULL;
	*is = false;
	if (!die || die == owner->die)
		return NULL;
	struct identity identity;
	TRY(function_identify(sieve->tree, die, &identity));
	*is = !is_nested(sieve->tree, die, &identity, sieve->copies->name);
	return NULL;
}

static struct dwfind_error *add_rows(const struct sieve *sieve, struct line_span rows,
				     owned_row_list *owned)
{
	const struct source_file *file = sieve->copies->file;
	VECTOR_FOREACH(row, &rows) {
		if ((!row->is_statement && sieve->choice == ROWS_STATEMENTS) ||
		    row->line < sieve->bounds.first || row->line > sieve->bounds.last ||
		    unit_file(sieve->tree->unit, row->file) != file)
			continue;
		const struct instance *owner = owner_of(&sieve->pieces, row) ?: sieve->lowest;
		bool is_foreign;
		TRY(is_callees(sieve, owner, row->address, &is_foreign));
		if (!is_foreign && !is_rival(sieve, owner) && may_own(sieve, owner, row))
			TRY(VECTOR_PUSH(owned, (struct owned_row){row, file, sieve->tree,
								  owner->die, owner}));
	}
	return NULL;
}

/* But for GCC, a copy that starts on the line where the last ended gets no statement row. */
static struct dwfind_error *add_carried_row(const struct sieve *sieve,
					    const struct instance *instance, owned_row_list *owned)
{
	struct function_ref host = {instance->tree,
				    function_outermost(instance->tree, instance->die)};
	const struct line_row *row, *before;
	TRY(function_row_at(host, instance->entry, &row));
	TRY(function_row_at(host, instance->entry - 1, &before));
	if (instance->kind != INSTANCE_INLINED || !row || !before || row->file != before->file ||
	    row->line != before->line || (row != before && row->is_statement))
		return NULL;

	struct line_row *carried;
	TRY_ALLOC(carried = arena_copy(debuginfo_arena(instance->tree->unit->info), row, 1,
				       sizeof(*row)));
	carried->address = instance->entry;
	carried->is_statement = true;
	return add_rows(sieve, (struct line_span){carried, 1}, owned);
}

/* Of the rows from `first` on. The search for the next function ends with their lines. */
static struct dwfind_error *drop_later_functions(const struct sieve *sieve, size_t first,
						 owned_row_list *rows)
{
	uint32_t last = 0;
	for (size_t i = first; i < rows->count; i++)
		if (rows->items[i].row->line > last)
			last = rows->items[i].row->line;
	if (last > sieve->copies->decl_line)
		TRY(last_possible_line(sieve->tree, sieve->copies, &last));
	size_t kept = first;
	for (size_t i = first; i < rows->count; i++)
		if (rows->items[i].row->line <= last)
			rows->items[kept++] = rows->items[i];
	rows->count = kept;
	return NULL;
}

struct dwfind_error *copies_rows(const struct copies *copies, struct line_bounds bounds,
				 enum row_choice choice, owned_row_list *rows)
{
	if (bounds.first < copies->decl_line)
		bounds.first = copies->decl_line;
	if (!copies->file || bounds.last < bounds.first)
		return NULL;
	CLEANUP(sieve_release)
	struct sieve sieve = {copies, copies->instances.items[0]->tree, bounds, .choice = choice};
	const struct line_table *lines;
	TRY(unit_lines(sieve.tree->unit, &lines));
	TRY(sieve_prepare(&sieve));
	size_t first = rows->count;
	VECTOR_FOREACH(range, &copies->host_ranges) {
		const struct line_sequence *last = line_sequence_at(lines, range->low);
		/* Folded functions each have a sequence for the one piece of code. */
		for (const struct line_sequence *at = last; at && at->low == last->low;
		     at = at > lines->sequences.items ? at - 1 : NULL)
			TRY(add_rows(&sieve, sequence_rows_between(at, range->low, range->high),
				     rows));
	}
	if (!sieve.has_frontiers)
		VECTOR_FOREACH(copy, &copies->instances)
			TRY(add_carried_row(&sieve, *copy, rows));
	return drop_later_functions(&sieve, first, rows);
}
