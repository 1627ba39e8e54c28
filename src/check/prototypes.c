#include "check/prototypes.h"

#include "base/text.h"
#include "functions/function_index.h"

#include <dwarf.h>

static bool is_written_in_c(const struct function_tree *tree, const struct function_die *die)
{
	/* The partial units of dwz may name no language. */
	return language_is_c(tree->language) || (tree->language == 0 && !die->linkage_name);
}

static bool has_body(const struct function_tree *tree, const struct function_die *die)
{
	Dwarf_Die child;
	AUTO_ERROR struct dwfind_error *error = debuginfo_die(tree->unit->info, die->id, &child);
	int status = error ? -1 : dwarf_child(&child, &child);
	for (; status == 0; status = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_variable || tag == DW_TAG_lexical_block || tag == DW_TAG_label)
			return true;
	}
	return false;
}

enum prototype_likeness prototype_likeness(const struct function_tree *tree,
					   const struct function_die *die)
{
	bool is_bare = die->name && !die->is_inlined && !die->is_declaration && !die->is_abstract &&
		       !die->is_discarded && die->range_count == 0 && die->link == NO_DIE;
	if (!is_bare || !die->is_external || die->has_named_parameter)
		return UNLIKE_PROTOTYPE;
	/* C can declare an external function inside another, but cannot define it there. */
	if (is_written_in_c(tree, die) && (die->has_unnamed_parameter || die->parent != NO_INDEX))
		return LIKE_PROTOTYPE;
	return has_body(tree, die) ? UNLIKE_PROTOTYPE : MAYBE_PROTOTYPE;
}

struct dwfind_error *find_stray_rows(const struct unit *unit, const struct line_table *lines,
				     const struct source_file *file, uint32_t decl_line,
				     bool *found)
{
	*found = false;
	VECTOR_FOREACH(row, &lines->rows) {
		/* The opening brace may have a line of its own. */
		bool is_near = row->line == decl_line || row->line == decl_line + 1;
		if (!is_near || unit_file(unit, row->file) != file)
			continue;
		const struct function_index *index;
		TRY(unit_function_index(unit, &index));
		*found |= !function_index_innermost(index, row->address);
	}
	return NULL;
}

bool producer_may_be_gcc(const char *producer)
{
	return !producer || starts_with(producer, "GNU C");
}
