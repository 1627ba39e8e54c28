#include "check/unit_contents.h"

#include "dwarf/files.h"

static struct dwfind_error *read_lines(struct unit_contents *contents)
{
	uint32_t limit = 0;
	if (contents->facts.has_lines)
		TRY(unit_file_limit(contents->unit, &limit));
	contents->file_limit = limit;
	return line_table_read(contents->unit, &contents->lines);
}

struct dwfind_error *unit_contents_read(const struct unit *unit, struct unit_contents *contents)
{
	*contents = (struct unit_contents){.unit = unit, .file_limit = UINT32_MAX};
	const struct unit_facts *facts;
	contents->die_damage = unit_facts(unit, &facts);
	if (contents->die_damage)
		return take_if_fatal(&contents->die_damage);
	contents->facts = *facts;
	contents->die_damage = function_tree_read(unit, &contents->tree);
	if (!contents->die_damage) {
		contents->facts.producer = contents->tree.producer ?: facts->producer;
		contents->facts.language = contents->tree.language;
	}
	contents->line_damage = read_lines(contents);
	TRY(take_if_fatal(&contents->die_damage));
	return take_if_fatal(&contents->line_damage);
}

void unit_contents_release(struct unit_contents *contents)
{
	function_tree_release(&contents->tree);
	line_table_release(&contents->lines);
	error_release(&contents->die_damage);
	error_release(&contents->line_damage);
}
