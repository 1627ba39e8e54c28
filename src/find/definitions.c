#include "find/definitions.h"

#include "base/demangle.h"
#include "base/text.h"
#include "dwarf/lines.h"
#include "find/names.h"

struct known_name {
	const char *name;
	const char *generic;
};

static struct dwfind_error *set_name(struct findings *findings, const char *name,
				     struct finding *finding)
{
	finding->name = finding->generic = name;
	if (strpbrk(name, "<["))
		TRY_ALLOC(finding->generic =
				  name_without_arguments(name, &findings->lookup->arena));
	return NULL;
}

static struct dwfind_error *name_by_die(struct findings *findings,
					const struct candidate *candidate, struct finding *finding)
{
	struct arena *arena = &findings->lookup->arena;
	uint64_t key = (uintptr_t)candidate->linkage_name;
	struct known_name *known = key ? map_get(&findings->names, key) : NULL;
	if (known) {
		finding->name = known->name;
		finding->generic = known->generic;
		return NULL;
	}
	const char *name;
	TRY(function_display_name(candidate->tree, candidate->die, arena, &name));
	TRY(set_name(findings, name ? name : candidate->name, finding));
	if (!key)
		return NULL;
	TRY_ALLOC(known = ARENA_NEW(arena, struct known_name, 1));
	*known = (struct known_name){finding->name, finding->generic};
	return map_put(&findings->names, key, known);
}

static struct finding finding_of(const struct candidate *candidate, const struct instance *instance,
				 enum evidence evidence)
{
	return (struct finding){
		.instance = *instance,
		.base_name = candidate->name,
		.file = candidate->file,
		.decl_line = candidate->decl_line,
		.evidence = evidence,
	};
}

struct dwfind_error *findings_add(struct findings *findings, const struct candidate *candidate,
				  const struct instance *instance, enum evidence evidence)
{
	struct finding finding = finding_of(candidate, instance, evidence);
	TRY(name_by_die(findings, candidate, &finding));
	return VECTOR_PUSH(&findings->all, finding);
}

struct dwfind_error *symbol_display_name(const struct image *image, const struct symbol *symbol,
					 struct arena *arena, const char **name)
{
	*name = symbol->name;
	AUTO_FREE char *demangled =
		image_context(image)->demangle ? demangle(*name, DEMANGLE_NAME) : NULL;
	if (demangled)
		TRY_ALLOC(*name = arena_strdup(arena, demangled));
	return NULL;
}

struct dwfind_error *findings_add_by_symbol(struct findings *findings,
					    const struct candidate *candidate,
					    const struct instance *instance)
{
	struct lookup *lookup = findings->lookup;
	struct finding finding = {.instance = *instance, .evidence = EVIDENCE_SYMBOL_ONLY};
	if (candidate)
		finding = finding_of(candidate, instance, EVIDENCE_CODE);
	const char *name;
	TRY(symbol_display_name(lookup->image, instance->symbol, &lookup->arena, &name));
	TRY(set_name(findings, name, &finding));
	if (!finding.base_name)
		finding.base_name = name;
	return VECTOR_PUSH(&findings->all, finding);
}

static int by_file(const struct source_file *a, const struct source_file *b)
{
	return compare_strings(a ? a->path : NULL, b ? b->path : NULL);
}

static int by_definition(const struct finding *a, const struct finding *b)
{
	if (a->file != b->file)
		return by_file(a->file, b->file);
	if (a->decl_line != b->decl_line)
		return ORDER(a->decl_line, b->decl_line);
	return compare_strings(a->generic, b->generic);
}

static die_id id_of(const struct instance *instance)
{
	return instance->die ? instance->die->id : UINT64_MAX;
}

static int by_definition_and_entry(const void *left, const void *right)
{
	const struct finding *a = left;
	const struct finding *b = right;
	int order = by_definition(a, b);
	if (order != 0)
		return order;
	if (a->instance.entry != b->instance.entry)
		return ORDER(a->instance.entry, b->instance.entry);
	return ORDER(id_of(&a->instance), id_of(&b->instance));
}

/* GNU ld points the DIEs of a C++ inline function's dropped copies at the copy that it kept. */
static bool repeats(const struct instance *earlier, const struct instance *instance)
{
	return earlier->entry == instance->entry && earlier->kind == instance->kind &&
	       (earlier->tree != instance->tree || instance->kind == INSTANCE_COPY);
}

static struct dwfind_error *add_to_definition(struct definition *definition,
					      const struct finding *finding)
{
	size_t count = definition->instances.count;
	if (count > 0 && repeats(&definition->instances.items[count - 1], &finding->instance))
		return NULL;
	if (compare_strings(definition->name, finding->name) != 0)
		definition->name = finding->generic;
	if (finding->evidence < definition->evidence)
		definition->evidence = finding->evidence;
	return VECTOR_PUSH(&definition->instances, finding->instance);
}

/* An assembler gives no row to data, so the row in force may be the previous function's. */
static const struct line_row *first_row(const struct line_table *lines,
					const struct instance *instance)
{
	uint64_t end = instance->entry + 1;
	VECTOR_FOREACH(range, &instance->ranges)
		if (range->low == instance->entry && range->high > end)
			end = range->high;
	struct line_span rows = line_rows_between(lines, instance->entry, end);
	return rows.count > 0 ? rows.items : line_row_at(lines, instance->entry);
}

/* The DIEs of an assembler, and of Go before 1.20, have no line. The rows at the entries do. */
static void place_by_rows(struct definition *definition)
{
	VECTOR_FOREACH(instance, &definition->instances) {
		if (!instance->tree)
			continue;
		const struct line_table *lines;
		AUTO_ERROR struct dwfind_error *error = unit_lines(instance->tree->unit, &lines);
		const struct line_row *row = error ? NULL : first_row(lines, instance);
		if (!row || row->line == 0)
			continue;
		bool is_copy = instance->kind == INSTANCE_COPY;
		bool is_own_row =
			is_copy ||
			function_tree_innermost(instance->tree, instance->entry) == instance->die;
		if (is_copy || (is_own_row && (definition->decl_line == 0 ||
					       row->line < definition->decl_line))) {
			definition->file = unit_file(instance->tree->unit, row->file);
			definition->decl_line = definition->file ? row->line : 0;
		}
		if (is_copy)
			return;
	}
}

static int by_place(const void *left, const void *right)
{
	const struct definition *a = left;
	const struct definition *b = right;
	int order = by_file(a->file, b->file);
	if (order == 0)
		order = ORDER(a->decl_line, b->decl_line);
	if (order == 0)
		order = strcmp(a->name, b->name);
	return order != 0 ? order : ORDER(a->instances.items[0].entry, b->instances.items[0].entry);
}

struct dwfind_error *findings_group(struct findings *findings)
{
	struct lookup *lookup = findings->lookup;
	VECTOR_SORT(&findings->all, by_definition_and_entry);
	VECTOR_FOREACH(finding, &findings->all) {
		if (finding == findings->all.items || by_definition(finding - 1, finding) != 0)
			TRY(VECTOR_PUSH(&lookup->definitions,
					(struct definition){
						.name = finding->name,
						.base_name = finding->base_name,
						.file = finding->file,
						.decl_line = finding->decl_line,
						.evidence = finding->evidence,
					}));
		TRY(add_to_definition(&lookup->definitions.items[lookup->definitions.count - 1],
				      finding));
	}
	VECTOR_FOREACH(definition, &lookup->definitions)
		if (definition->decl_line == 0 || !definition->file)
			place_by_rows(definition);
	VECTOR_SORT(&lookup->definitions, by_place);
	return NULL;
}

void findings_release(struct findings *findings)
{
	vector_release(&findings->all);
	map_release(&findings->names);
}
