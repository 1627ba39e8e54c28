/* The definitions of a name, and what became of each DIE that bears it. */
#include "explain/reasons.h"

#include <inttypes.h>

struct wording {
	const char *code;
	const char *words;
};

/* In the order of an explanation. */
enum die_kind {
	DIE_COPY,
	DIE_INLINED,
	DIE_ORIGIN,
	DIE_BY_SYMBOL,
	DIE_UNMARKED,
	DIE_CODE_IS_GONE,
	DIE_DISCARDED,
	DIE_NO_EVIDENCE,
	DIE_OTHER_FILE,
	DIE_PROTOTYPE,
};

static const struct {
	const char *code;
	const char *noun;
	const char *evidence;
} DIE_WORDINGS[] = {
	[DIE_COPY] = {"has-code", "out-of-line instance", "with code"},
	[DIE_INLINED] = {"inlined", "inlined instance", "with code"},
	[DIE_ORIGIN] = {"origin", "origin", "an instance with code leads here"},
	[DIE_BY_SYMBOL] = {"by-symbol", "definition", "no address, but a symbol has its code"},
	[DIE_UNMARKED] = {"unmarked-declaration", "prototype",
			  "no DW_AT_declaration, but no code or instance either"},
	[DIE_CODE_IS_GONE] = {"code-is-gone", "definition",
			      "inlined or optimised away, and no instance with code remains"},
	[DIE_DISCARDED] = {"discarded", "definition", "the linker discarded the code"},
	[DIE_NO_EVIDENCE] = {"no-evidence", "bare DIE",
			     "no code, no instance, and no symbol with rows in that file"},
	[DIE_OTHER_FILE] = {"other-file", "DIE", "not in the file that was asked for"},
	[DIE_PROTOTYPE] = {"declaration", "prototype", "marked with DW_AT_declaration"},
};

static const struct wording EVIDENCE_WORDINGS[] = {
	[EVIDENCE_CODE] = {"code", "DIEs with code stand for it"},
	[EVIDENCE_SYMBOL_ROWS] =
		{"symbol-rows",
		 "its DIE has no address, but the line rows of its symbol lie in that file"},
	[EVIDENCE_FOLDED] =
		{"folded", "it was folded into an identical function, whose code its symbol names"},
	[EVIDENCE_SYMBOL_ONLY] = {"symbol-only",
				  "no DIE describes it, so only the symbol table does"},
};

struct sorted_die {
	enum die_kind kind;
	const struct candidate *candidate;
};

static enum die_kind kind_of(const struct lookup *lookup, const struct candidate *candidate)
{
	switch (candidate->verdict) {
	case VERDICT_INSTANCE:
		return candidate->die->is_inlined ? DIE_INLINED : DIE_COPY;
	case VERDICT_ORIGIN:
		return DIE_ORIGIN;
	case VERDICT_SYMBOL_ROWS:
		return DIE_BY_SYMBOL;
	case VERDICT_DECLARATION:
		return DIE_PROTOTYPE;
	case VERDICT_CODE_IS_GONE:
		return DIE_CODE_IS_GONE;
	case VERDICT_DISCARDED:
		return DIE_DISCARDED;
	case VERDICT_OTHER_FILE:
		return DIE_OTHER_FILE;
	case VERDICT_NO_EVIDENCE:
		break;
	}
	return is_unmarked_prototype(lookup, candidate) ? DIE_UNMARKED : DIE_NO_EVIDENCE;
}

static const char *path_of(const struct source_file *file)
{
	return file ? file->path : NULL;
}

static int compare_groups(const struct sorted_die *a, const struct sorted_die *b)
{
	int order = ORDER(a->kind, b->kind);
	order = order ? order
		      : compare_strings(path_of(a->candidate->file), path_of(b->candidate->file));
	return order ? order : ORDER(a->candidate->decl_line, b->candidate->decl_line);
}

static int compare_dies(const void *left, const void *right)
{
	const struct sorted_die *a = left, *b = right;
	int order = compare_groups(a, b);
	return order ? order : ORDER(a->candidate->die->id, b->candidate->die->id);
}

static struct dwfind_error *add_group(const struct lookup *lookup, const struct sorted_die *first,
				      size_t count, struct reasons *reasons)
{
	const struct candidate *candidate = first->candidate;
	struct dwfind_reason reason = {
		.topic = DWFIND_TOPIC_DIE,
		.code = DIE_WORDINGS[first->kind].code,
		.count = count,
		.file = path_of(candidate->file),
		.line = candidate->decl_line,
		.die = debuginfo_die_offset(lookup->info, candidate->die->id),
		.has_die = true,
	};
	AUTO_TEXT struct text text = {0};
	text_printf(&text, "%s: %zu %s%s (%s0x%" PRIx64 ") of ",
		    first->kind <= DIE_BY_SYMBOL ? "taken" : "passed over", count,
		    DIE_WORDINGS[first->kind].noun, plural(count), count > 1 ? "first " : "",
		    reason.die);
	write_place(&text, candidate->tree, candidate->file, candidate->decl_line);
	text_printf(&text, ": %s", DIE_WORDINGS[first->kind].evidence);
	return reasons_add(reasons, reason, &text);
}

static struct dwfind_error *explain_dies(const struct lookup *lookup, struct reasons *reasons)
{
	AUTO_VECTOR VECTOR(struct sorted_die) dies = {0};
	VECTOR_FOREACH(candidate, &lookup->candidates)
		TRY(VECTOR_PUSH(&dies, (struct sorted_die){kind_of(lookup, candidate), candidate}));
	VECTOR_SORT(&dies, compare_dies);
	for (size_t first = 0, end = 0; first < dies.count; first = end) {
		while (end < dies.count &&
		       compare_groups(&dies.items[first], &dies.items[end]) == 0)
			end++;
		TRY(add_group(lookup, &dies.items[first], end - first, reasons));
	}
	return NULL;
}

static struct dwfind_error *add_definition(const struct definition *definition,
					   struct reasons *reasons)
{
	struct dwfind_reason reason = {
		.topic = DWFIND_TOPIC_DEFINITION,
		.code = EVIDENCE_WORDINGS[definition->evidence].code,
		.file = path_of(definition->file),
		.line = definition->decl_line,
	};
	const struct function_tree *tree =
		definition->instances.count > 0 ? definition->instances.items[0].tree : NULL;
	AUTO_TEXT struct text text = {0};
	text_append(&text, definition->name);
	if (definition->file) {
		text_append(&text, " at ");
		write_place(&text, tree, definition->file, definition->decl_line);
	}
	text_printf(&text, ": %s",
		    tree && tree->unit->go ? "Go's tables give it code"
					   : EVIDENCE_WORDINGS[definition->evidence].words);
	return reasons_add(reasons, reason, &text);
}

struct dwfind_error *explain_lookup(const struct lookup *lookup, struct reasons *reasons)
{
	VECTOR_FOREACH(definition, &lookup->definitions)
		TRY(add_definition(definition, reasons));
	bool has_dies = lookup->info && !debuginfo_lack_of_dwarf(lookup->info);
	return has_dies ? explain_dies(lookup, reasons) : NULL;
}
