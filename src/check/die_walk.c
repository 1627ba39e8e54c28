#include "check/die_walk.h"

#include "base/limits.h"
#include "check/survey.h"
#include "dwarf/ranges.h"
#include "dwarf/unit_view.h"

#include <dwarf.h>
#include <inttypes.h>
#include <sys/param.h>

/* How to pass over a DIE in which only the file could be wrong. With no `size`, it is visited. */
struct shortcut {
	uint8_t size; /* With the code, as is `file_offset`. */
	uint8_t file_offset;
	uint8_t file_mask;
	int8_t descent;
};

struct open_function {
	die_id id;
	size_t depth; /* Of its children. */
	bool has_addresses;
};

struct walk {
	const struct unit *unit;
	struct unit_survey *survey;
	uint64_t file_limit;
	Dwarf_Die root;
	struct unit_root quick;
	struct abbrev_table
		abbrevs;     /* Not the worker's, which a visitor may turn to another unit. */
	VECTOR(bool) is_met; /* By the index of the abbreviation. */
	struct shortcut shortcuts[UINT8_MAX + 1]; /* By a DIE's first byte. */
	struct die_values values;
	size_t depth;
	VECTOR(struct open_function) functions; /* The first stands for the unit. */
	range_list ranges;
	die_visitor *visit;
	void *data;
};

/* libdw has the words for what is wrong with a list. */
static struct dwfind_error *read_ranges(struct walk *walk, struct walked_die *die)
{
	bool is_cut_short = false;
	walk->ranges.count = 0;
	TRY(die_ranges_as_written(die->view, die->values, &walk->ranges, &is_cut_short));
	if (is_cut_short) {
		Dwarf_Die raw = die_beside(&walk->root, die->id);
		walk->ranges.count = 0;
		TRY(die_written_ranges(walk->unit, &raw, &walk->ranges, &die->range_damage));
	}
	die->ranges = (struct range_span){walk->ranges.items, walk->ranges.count};
	return NULL;
}

static struct dwfind_error *undecodable(struct walk *walk, die_id id, const char *cause)
{
	Dwarf_Die die = die_beside(&walk->root, id);
	return error_new(DWFIND_ERROR_UNREADABLE, "decoding stops at DIE 0x%" PRIx64 ": %s",
			 dwarf_dieoffset(&die), cause);
}

static bool is_function(const struct abbrev *abbrev)
{
	return abbrev->tag == DW_TAG_subprogram || abbrev->tag == DW_TAG_inlined_subroutine;
}

static unsigned attributes_of(const struct abbrev *abbrev)
{
	return abbrev->slots & (WALKED_LINKS | WALKED_CODE | WALKED_LOCATIONS);
}

static struct shortcut shortcut_for(const struct walk *walk, const struct abbrev *abbrev)
{
	if (attributes_of(abbrev) || is_function(abbrev) || !abbrev->has_fixed_size ||
	    abbrev->size >= UINT8_MAX || slots_have(abbrev->slots, SLOT_CALL_FILE))
		return (struct shortcut){0};
	struct shortcut shortcut = {.size = 1, .descent = (int8_t)abbrev->has_children};
	for (uint32_t i = 0; i < abbrev->spec_count; i++) {
		const struct attribute_spec *spec =
			&walk->abbrevs.specs.items[abbrev->first_spec + i];
		if (spec->slot == SLOT_DECL_FILE) {
			if (spec->size > 1 || (uint64_t)spec->constant >= walk->file_limit)
				return (struct shortcut){0};
			shortcut.file_offset = shortcut.size;
			shortcut.file_mask = (uint8_t)spec->mask;
		}
		shortcut.size += spec->size;
	}
	return shortcut;
}

static int ignore_attribute(Dwarf_Attribute *attribute, void *data)
{
	(void)attribute;
	(void)data;
	return DWARF_CB_OK;
}

/* Variables and types are read by libdw, so it has to decode one DIE of each abbreviation. */
static struct dwfind_error *meet_abbrev(struct walk *walk, die_id id, uint64_t code,
					const struct abbrev *abbrev)
{
	size_t index = (size_t)(abbrev - walk->abbrevs.abbrevs.items);
	while (walk->is_met.count <= index)
		TRY(VECTOR_PUSH(&walk->is_met, false));
	if (walk->is_met.items[index])
		return NULL;
	walk->is_met.items[index] = true;
	if (code <= INT8_MAX)
		walk->shortcuts[code] = shortcut_for(walk, abbrev);
	Dwarf_Die raw = die_beside(&walk->root, id);
	return dwarf_getattrs(&raw, ignore_attribute, NULL, 0) < 0
		       ? undecodable(walk, id, dwarf_errmsg(-1))
		       : NULL;
}

static const struct open_function *innermost(const struct walk *walk)
{
	return &walk->functions.items[walk->functions.count - 1];
}

static struct dwfind_error *descend(struct walk *walk, die_id id, const struct abbrev *abbrev)
{
	if (++walk->depth > MAX_DIE_DEPTH)
		return undecodable(walk, id, "DIEs nest deeper than the limit");
	if (!is_function(abbrev))
		return NULL;
	bool has_addresses =
		slots_have(abbrev->slots, SLOT_LOW_PC) || slots_have(abbrev->slots, SLOT_RANGES);
	return VECTOR_PUSH(&walk->functions,
			   (struct open_function){id, walk->depth, has_addresses});
}

static struct dwfind_error *visit_die(struct walk *walk, die_id id, uint64_t code,
				      struct cursor *cursor)
{
	const struct abbrev *abbrev;
	TRY(abbrev_find(&walk->abbrevs, code, &abbrev));
	if (!abbrev)
		return undecodable(walk, id, "it has no abbreviation");
	struct die_values *values = &walk->values;
	die_read(cursor, &walk->abbrevs, abbrev, values);
	if (cursor->failed)
		return undecodable(walk, id, "its attributes are damaged");
	TRY(meet_abbrev(walk, id, code, abbrev));
	const struct open_function *around = innermost(walk);
	struct walked_die die = {
		.id = id,
		.function = is_function(abbrev) ? id : around->id,
		.tag = abbrev->tag,
		.decl_file = die_number(values, SLOT_DECL_FILE, 0),
		.call_file = die_number(values, SLOT_CALL_FILE, 0),
		.present = attributes_of(abbrev),
		.values = values,
		.view = &walk->quick.view,
		.cu = walk->root.cu,
	};
	if (MAX(die.decl_file, die.call_file) >= walk->file_limit)
		die.present |= WALKED_FILES;
	if (die.tag == DW_TAG_formal_parameter && around->has_addresses &&
	    around->depth == walk->depth)
		die.present |= WALKED_PARAMETER;
	if (die.present & WALKED_CODE)
		TRY(read_ranges(walk, &die));
	if (walk->survey)
		survey_add_die(walk->survey, id);
	if (die.present)
		TRY(walk->visit(walk->data, &die));
	return abbrev->has_children ? descend(walk, id, abbrev) : NULL;
}

/* Most DIEs are types and their members. This passes a run of them with no branch on their kinds.
 */
static void take_shortcuts(struct walk *walk, struct cursor *cursor)
{
	size_t depth = walk->depth;
	size_t lowest = innermost(walk)->depth + innermost(walk)->has_addresses;
	if (depth < lowest || !walk->survey)
		return;
	struct bytes unit = walk->quick.view.header.bytes;
	uint8_t *starts = walk->survey->die_starts.items;
	uint64_t file_limit = walk->file_limit;
	size_t at = (size_t)(cursor->at - unit.data);
	while (unit.size - at > UINT8_MAX) {
		uint8_t code = unit.data[at];
		struct shortcut shortcut = walk->shortcuts[code];
		size_t next_depth = depth + (size_t)shortcut.descent;
		if (shortcut.size == 0 || next_depth < lowest || next_depth > MAX_DIE_DEPTH ||
		    (unit.data[at + shortcut.file_offset] & shortcut.file_mask) >= file_limit)
			break;
		starts[at / CHAR_BIT] |= (code != 0) << at % CHAR_BIT;
		at += shortcut.size;
		depth = next_depth;
	}
	cursor->at = unit.data + at;
	walk->depth = depth;
}

static struct dwfind_error *visit_all(struct walk *walk)
{
	const struct unit *header = &walk->quick.view.header;
	struct cursor cursor = cursor_over(bytes_from(header->bytes, header->header_size),
					   walk->quick.view.big_endian);
	walk->shortcuts[0] = (struct shortcut){.size = 1, .descent = -1};
	TRY(VECTOR_PUSH(&walk->functions, (struct open_function){.id = NO_DIE, .depth = 1}));
	do {
		take_shortcuts(walk, &cursor);
		die_id id = die_id_in(header, (uint32_t)(cursor.at - header->bytes.data));
		uint64_t code = cursor_uleb(&cursor);
		if (code != 0)
			TRY(visit_die(walk, id, code, &cursor));
		else if (walk->depth-- == innermost(walk)->depth)
			walk->functions.count--;
	} while (walk->depth > 0 && cursor_left(&cursor) > 0);
	return NULL;
}

static void walk_release(struct walk *walk)
{
	abbrev_table_release(&walk->abbrevs);
	vector_release(&walk->is_met);
	vector_release(&walk->functions);
	vector_release(&walk->ranges);
}

struct dwfind_error *survey_dies(const struct unit *unit, uint32_t file_limit,
				 struct unit_survey *survey, die_visitor *visit, void *data)
{
	CLEANUP(walk_release)
	struct walk walk = {.unit = unit,
			    .survey = survey,
			    .file_limit = file_limit,
			    .visit = visit,
			    .data = data};
	TRY(unit_root_die(unit, &walk.root));
	TRY(unit_root_read_full(unit, &walk.quick));
	abbrev_table_use(&walk.abbrevs, &walk.quick.view);
	if (survey)
		TRY(survey_expect_dies(survey, walk.quick.view.header.bytes.size));
	return visit_all(&walk);
}

struct dwfind_error *walk_dies(const struct unit *unit, die_visitor *visit, void *data)
{
	return survey_dies(unit, 0, NULL, visit, data);
}

Dwarf_Die die_beside(Dwarf_Die *root, die_id id)
{
	uint8_t *unit_start = (uint8_t *)root->addr - dwarf_cuoffset(root);
	return (Dwarf_Die){.addr = unit_start + die_offset_in_unit(id), .cu = root->cu};
}
