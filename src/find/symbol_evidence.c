#include "find/symbol_evidence.h"

#include "base/key_sort.h"
#include "base/path.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "find/moved_bodies.h"
#include "functions/bodies.h"
#include "functions/folding.h"
#include "functions/start.h"

#include <sys/param.h>
#include <xxhash.h>

enum {
	ORPHANS_PER_STEP = 4096,
};

/* An out-of-line copy that was found by its DIE. */
struct claim {
	uint64_t address;
	const char *name;
	const char *linkage_name;
};

/* A DIE with no live code, under the name that its symbol would have. */
struct orphan {
	uint64_t key; /* See key_of(). */
	const char *name;
	struct candidate *candidate;
};

struct weighing {
	struct findings *findings;
	const struct query *query;
	VECTOR(struct claim) claims;   /* By address. */
	VECTOR(struct orphan) orphans; /* By key, and then in file order. */
};

static void weighing_release(struct weighing *weighing)
{
	vector_release(&weighing->claims);
	vector_release(&weighing->orphans);
}

/* A symbol and the name that it is made from have the same key. */
static uint64_t key_of(const char *name)
{
	return (uint32_t)XXH3_64bits(name, (size_t)(strchrnul(name, '.') - name));
}

static struct dwfind_error *key_orphans(void *data, size_t step)
{
	struct weighing *weighing = data;
	size_t end = MIN((step + 1) * ORPHANS_PER_STEP, weighing->orphans.count);
	for (size_t i = step * ORPHANS_PER_STEP; i < end; i++)
		weighing->orphans.items[i].key = key_of(weighing->orphans.items[i].name);
	return NULL;
}

static struct dwfind_error *index_candidates(struct weighing *weighing)
{
	VECTOR_FOREACH(candidate, &weighing->findings->lookup->candidates) {
		const struct function_die *die = candidate->die;
		if (die->is_inlined || die->is_declaration)
			continue;
		struct range_span ranges = function_ranges(candidate->tree, die);
		VECTOR_FOREACH(range, &ranges) {
			struct symbol_span opening =
				symbols_opening(weighing->findings->symbols, *range);
			if (opening.count > 0)
				TRY(VECTOR_PUSH(&weighing->claims,
						(struct claim){opening.items->address,
							       candidate->name,
							       candidate->linkage_name}));
		}
		const char *name =
			candidate->linkage_name ? candidate->linkage_name : candidate->name;
		if (ranges.count == 0)
			TRY(VECTOR_PUSH(&weighing->orphans, (struct orphan){0, name, candidate}));
	}
	TRY(VECTOR_SORT_BY_KEY(&weighing->claims, address));
	TRY(parallel_for(image_context(weighing->findings->lookup->image)->jobs,
			 howmany(weighing->orphans.count, ORPHANS_PER_STEP), key_orphans,
			 weighing));
	return VECTOR_SORT_BY_KEY(&weighing->orphans, key);
}

/* A list of all functions has an alias under its own name too. A lookup has the code once. */
static bool is_claimed(const struct weighing *weighing, const struct symbol *symbol)
{
	const struct claim *claims = weighing->claims.items;
	size_t count = weighing->claims.count;
	for (size_t i = PARTITION_POINT(j, count, claims[j].address < symbol->address);
	     i < count && claims[i].address == symbol->address; i++)
		if (weighing->query->name || starts_with(symbol->name, "_Z") ||
		    is_made_from(symbol->name, claims[i].name) ||
		    (claims[i].linkage_name && is_made_from(symbol->name, claims[i].linkage_name)))
			return true;
	return false;
}

bool rows_show_definition(const struct unit *unit, const struct line_table *lines,
			  const struct source_file *file, uint32_t decl_line,
			  const struct symbol *symbol)
{
	/* The padding that tracers patch has no rows, so the first may lie inside the symbol. */
	struct line_span rows =
		line_rows_between(lines, symbol->address, symbol->address + (symbol->size ?: 1));
	if (rows.count > 0)
		rows = line_rows_between(lines, rows.items->address, rows.items->address + 1);
	VECTOR_FOREACH(row, &rows)
		if (file && row->line >= decl_line && unit_file(unit, row->file) == file)
			return true;
	return false;
}

/* What an orphan is to the code of `symbol`, which the DIE `holder` may claim. */
static bool orphan_evidence(const struct candidate *orphan, const struct symbol *symbol,
			    const struct candidate *holder, enum evidence *evidence)
{
	if (holder) {
		*evidence = EVIDENCE_FOLDED;
		if (holder->file == orphan->file && holder->decl_line == orphan->decl_line)
			return false;
		return is_remnant_of_folding((struct function_ref){orphan->tree, orphan->die},
					     holder->tree);
	}
	*evidence = EVIDENCE_SYMBOL_ROWS;
	const struct line_table *lines;
	AUTO_ERROR struct dwfind_error *error = unit_lines(orphan->tree->unit, &lines);
	return !error && rows_show_definition(orphan->tree->unit, lines, orphan->file,
					      orphan->decl_line, symbol);
}

struct orphan_span {
	const struct orphan *items;
	size_t count;
};

/* Those that the symbol may be made from. */
static struct orphan_span orphans_like(const struct weighing *weighing, const char *symbol)
{
	const struct orphan *orphans = weighing->orphans.items;
	uint64_t key = key_of(symbol);
	size_t first = PARTITION_POINT(i, weighing->orphans.count, orphans[i].key < key);
	size_t end = first;
	while (end < weighing->orphans.count && orphans[end].key == key)
		end++;
	return (struct orphan_span){end > first ? orphans + first : NULL, end - first};
}

static struct candidate *find_orphan(const struct weighing *weighing, const struct symbol *symbol,
				     const struct candidate *holder, enum evidence *evidence)
{
	struct orphan_span orphans = orphans_like(weighing, symbol->name);
	struct candidate *found = NULL;
	VECTOR_FOREACH(orphan, &orphans)
		/* Of a prototype and a definition in one file, the definition comes later. */
		if (is_made_from(symbol->name, orphan->name) &&
		    (!found || orphan->candidate->decl_line > found->decl_line) &&
		    orphan_evidence(orphan->candidate, symbol, holder, evidence))
			found = orphan->candidate;
	return found;
}

/* The out-of-line function whose DIE starts a range at the symbol. `holder->die` may be NULL. */
static struct dwfind_error *find_holder(const struct lookup *lookup, const struct symbol *symbol,
					struct candidate *holder)
{
	*holder = (struct candidate){.verdict = VERDICT_INSTANCE};
	if (!lookup->info)
		return NULL;
	struct function_ref ref;
	TRY(function_of_symbol(lookup->image, symbol, &ref));
	if (!ref.die)
		return NULL;
	struct identity identity;
	TRY(function_identify(ref.tree, ref.die, &identity));
	if (identity.name || identity.linkage_name)
		*holder = (struct candidate){ref.tree,
					     ref.die,
					     identity.name ? identity.name : identity.linkage_name,
					     identity.linkage_name,
					     identity.file,
					     identity.decl_line,
					     VERDICT_INSTANCE};
	return NULL;
}

static bool is_in_file(const struct query *query, const struct candidate *candidate)
{
	return !query->file || (candidate && (!candidate->file ||
					      source_file_matches(candidate->file, query->file)));
}

static struct dwfind_error *weigh_symbol(struct weighing *weighing, const struct symbol *symbol)
{
	struct findings *findings = weighing->findings;
	const struct query *query = weighing->query;
	struct candidate at_symbol;
	TRY(find_holder(findings->lookup, symbol, &at_symbol));
	const struct candidate *holder = at_symbol.die ? &at_symbol : NULL;
	struct instance instance;
	TRY(instance_of_symbol(findings->symbols, symbol, &findings->lookup->arena, &instance));
	bool is_named_outright = query->name && strcmp(query->name->text, symbol->name) == 0;
	if (!is_named_outright &&
	    (is_continuation_symbol(symbol->name) || is_body_symbol(symbol->name)))
		instance.kind = INSTANCE_CONTINUATION;
	if (!is_named_outright && holder && is_body_symbol(symbol->name) &&
	    !is_cold_symbol(symbol->name) && !is_body_name(holder->name))
		return findings_take_part(findings,
					  (struct function_ref){holder->tree, holder->die});

	enum evidence evidence;
	struct candidate *orphan = find_orphan(weighing, symbol, holder, &evidence);
	if (orphan) {
		orphan->verdict =
			is_in_file(query, orphan) ? VERDICT_SYMBOL_ROWS : VERDICT_OTHER_FILE;
		instance.tree = orphan->tree;
		instance.die = orphan->die;
		return is_in_file(query, orphan)
			       ? findings_add(findings, orphan, &instance, evidence)
			       : NULL;
	}
	if (!is_in_file(query, holder) || instance.kind == INSTANCE_CONTINUATION)
		return NULL;
	if (holder) {
		instance.tree = holder->tree;
		instance.die = holder->die;
		instance.ranges = function_ranges(holder->tree, holder->die);
		if (!ranges_hold(instance.ranges, instance.entry))
			instance.entry = instance.ranges.items[0].low;
	}
	return findings_add_by_symbol(findings, holder, &instance);
}

static bool is_wanted(const struct weighing *weighing, const struct map *default_versions,
		      const struct symbol *symbol)
{
	const struct name_pattern *name = weighing->query->name;
	if (symbol->kind == SYMBOL_OBJECT || symbol->kind == SYMBOL_THREAD_LOCAL)
		return false;
	/* A label may be a section's bound, the middle of a function, or the padding before one. */
	if (symbol->kind == SYMBOL_LABEL && (!name || name->style == NAME_GLOB) &&
	    (symbol->size == 0 || is_padding_symbol(symbol->name)))
		return false;
	if (symbol->version && !symbol->is_default_version && !(name && name->version) &&
	    map_get_string(default_versions, symbol->name))
		return false;
	return !is_claimed(weighing, symbol);
}

/* A symbol may be too new to demangle, and still be the linkage name of a DIE that matched. */
static struct dwfind_error *find_named(const struct weighing *weighing, symbol_list *found)
{
	AUTO_MAP struct map known = {0};
	VECTOR_FOREACH(orphan, &weighing->orphans)
		if (orphan->candidate->verdict == VERDICT_DISCARDED)
			TRY(map_put_string(&known, orphan->name, &known));
	return symbols_matching(weighing->findings->lookup->image, weighing->query->name, &known,
				found);
}

/* Whether the symbol may add to a function whose name has the prefix. */
static bool may_bear_prefix(const struct weighing *weighing, const char *symbol)
{
	return starts_with(symbol, weighing->query->prefix) || is_mangled(symbol) ||
	       orphans_like(weighing, symbol).count > 0;
}

static struct dwfind_error *find_all(const struct weighing *weighing, symbol_list *found)
{
	struct symbol_span all = symbols_in_code(weighing->findings->symbols);
	VECTOR_FOREACH(symbol, &all)
		if (!weighing->query->prefix || may_bear_prefix(weighing, symbol->name))
			TRY(VECTOR_PUSH(found, symbol));
	return NULL;
}

struct dwfind_error *findings_add_symbols(struct findings *findings, const struct query *query)
{
	CLEANUP(weighing_release) struct weighing weighing = {.findings = findings, .query = query};
	TRY(index_candidates(&weighing));
	AUTO_VECTOR symbol_list found = {0};
	if (query->name)
		TRY(find_named(&weighing, &found));
	else if (!query->file)
		TRY(find_all(&weighing, &found));
	else
		VECTOR_FOREACH(orphan, &weighing.orphans)
			if (orphan->candidate->verdict == VERDICT_NO_EVIDENCE)
				TRY(symbols_named(findings->symbols, orphan->name, &found));
	AUTO_MAP struct map default_versions = {0};
	VECTOR_FOREACH(symbol, &found)
		if ((*symbol)->is_default_version)
			TRY(map_put_string(&default_versions, (*symbol)->name, &default_versions));
	VECTOR_FOREACH(symbol, &found)
		if (is_wanted(&weighing, &default_versions, *symbol))
			TRY(weigh_symbol(&weighing, *symbol));
	return NULL;
}
