#include "dwarf/unit_facts.h"

#include "dwarf/go/go_units.h"
#include "dwarf/ranges.h"
#include "dwarf/state.h"
#include "dwarf/unit_view.h"

#include <dwarf.h>

struct stored_facts {
	struct unit_facts facts;
	range_list ranges;
};

static struct dwfind_error *read_facts(const struct unit *unit, void *zeroed)
{
	struct stored_facts *stored = zeroed;
	if (unit->go) {
		stored->facts = go_unit_facts(unit->go);
		return NULL;
	}
	struct unit_root root;
	TRY(unit_root_read(unit, &root));
	struct range_losses losses;
	TRY(die_ranges_read(&root.view, &root.values, &stored->ranges, &losses));
	bool has_addresses =
		die_has(&root.values, SLOT_RANGES) || die_has(&root.values, SLOT_HIGH_PC);
	stored->facts = (struct unit_facts){
		.name = die_string(&root.view, &root.values, SLOT_NAME),
		.directory = die_string(&root.view, &root.values, SLOT_DIRECTORY),
		.producer = die_string(&root.view, &root.values, SLOT_PRODUCER),
		.dwo_name = die_string(&root.view, &root.values, SLOT_DWO_NAME),
		.language = (unsigned)die_number(&root.values, SLOT_LANGUAGE, 0),
		.is_partial = root.tag == DW_TAG_partial_unit,
		.states_addresses = has_addresses && !losses.is_cut_short,
		.has_discarded_code = has_addresses && losses.has_tombstone,
		.has_lines = die_has(&root.values, SLOT_LINES),
		.lines_offset = die_number(&root.values, SLOT_LINES, 0),
		.string_offsets_base = die_number(&root.values, SLOT_STRING_OFFSETS_BASE, 0),
		.ranges = {stored->ranges.items, stored->ranges.count},
	};
	if (die_has(&root.values, SLOT_DWO_NAME) && !stored->facts.dwo_name)
		return unit_damaged(unit, "the name of its split debug file cannot be read");
	return NULL;
}

static void release_facts(void *value)
{
	struct stored_facts *stored = value;
	vector_release(&stored->ranges);
}

struct dwfind_error *unit_facts(const struct unit *unit, const struct unit_facts **facts)
{
	static const struct unit_part_reader reader = {UNIT_FACTS, sizeof(struct stored_facts),
						       read_facts, release_facts};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*facts = value;
	return NULL;
}
