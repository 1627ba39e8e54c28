/* Faults of compilers that fit what a lookup found. */
#include "check/prototypes.h"
#include "explain/reasons.h"

bool is_unmarked_prototype(const struct lookup *lookup, const struct candidate *candidate)
{
	if (candidate->verdict != VERDICT_NO_EVIDENCE)
		return false;
	enum prototype_likeness likeness = prototype_likeness(candidate->tree, candidate->die);
	if (likeness != MAYBE_PROTOTYPE)
		return likeness == LIKE_PROTOTYPE;
	/* In doubt, it takes a definition in another place. */
	bool is_defined_elsewhere = false;
	VECTOR_FOREACH(definition, &lookup->definitions) {
		if (compare_strings(definition->base_name, candidate->name) != 0)
			continue;
		if (definition->file == candidate->file &&
		    definition->decl_line == candidate->decl_line)
			return false;
		is_defined_elsewhere = true;
	}
	if (!is_defined_elsewhere || candidate->tree->marks_prototypes)
		return false;
	const struct line_table *lines;
	const struct unit *unit = candidate->tree->unit;
	bool has_stray_rows = true;
	AUTO_ERROR struct dwfind_error *error =
		unit_lines(unit, &lines)
			?: find_stray_rows(unit, lines, candidate->file, candidate->decl_line,
					   &has_stray_rows);
	return !error && !has_stray_rows;
}

static void write_producer(struct text *text, const struct function_tree *tree)
{
	const char *producer = tree->producer ?: "an unknown compiler";
	const char *flags = strstr(producer, " -");
	text_append_bytes(text, producer, flags ? (size_t)(flags - producer) : strlen(producer));
}

static struct dwfind_error *add_bug(const struct lookup *lookup, const struct candidate *candidate,
				    const char *code, const struct dwfind_remedy *remedies,
				    struct text *text, struct reasons *reasons)
{
	struct dwfind_reason reason = {
		.topic = DWFIND_TOPIC_BUG,
		.code = code,
		.file = candidate->file ? candidate->file->path : NULL,
		.line = candidate->decl_line,
		.die = debuginfo_die_offset(lookup->info, candidate->die->id),
		.has_die = true,
		.remedies = remedies,
	};
	return reasons_add(reasons, reason, text);
}

static struct dwfind_error *explain_bug_97060(const struct lookup *lookup, struct reasons *reasons)
{
	VECTOR_FOREACH(candidate, &lookup->candidates) {
		if (!producer_may_be_gcc(candidate->tree->producer) ||
		    !is_unmarked_prototype(lookup, candidate))
			continue;
		AUTO_TEXT struct text text = {0};
		text_append(&text, "GCC bug 97060: ");
		write_producer(&text, candidate->tree);
		text_append(&text, " left DW_AT_declaration off the prototype at ");
		write_place(&text, candidate->tree, candidate->file, candidate->decl_line);
		text_append(&text,
			    ". A tool that trusts the flag takes such a DIE for the definition, "
			    "and finds no code, as the perf probe of Fedora 33 did; perf 6.1 and "
			    "7.2 work round it. dwfind goes by evidence, so its answer is not "
			    "affected. For other tools, rebuild with a GCC that has the fix.");
		return add_bug(lookup, candidate, "gcc-97060", REMEDY(CHECK, NULL), &text, reasons);
	}
	return NULL;
}

static struct dwfind_error *explain_gcc_folding(const struct lookup *lookup,
						struct reasons *reasons)
{
	VECTOR_FOREACH(candidate, &lookup->candidates) {
		if (candidate->verdict != VERDICT_SYMBOL_ROWS || candidate->die->is_discarded ||
		    !producer_may_be_gcc(candidate->tree->producer))
			continue;
		AUTO_TEXT struct text text = {0};
		write_producer(&text, candidate->tree);
		text_append(
			&text,
			" left the DIE without an address, as it does when it finds a function "
			"identical to another. The symbol gives the address, but variables have no "
			"locations. To get round it, rebuild with -fno-ipa-icf.");
		return add_bug(lookup, candidate, "gcc-ipa-icf", NULL, &text, reasons);
	}
	return NULL;
}

struct dwfind_error *explain_known_bugs(const struct lookup *lookup, struct reasons *reasons)
{
	TRY(explain_bug_97060(lookup, reasons));
	return explain_gcc_folding(lookup, reasons);
}
