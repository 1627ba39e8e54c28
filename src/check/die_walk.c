#include "check/die_walk.h"

#include "base/limits.h"
#include "check/survey.h"
#include "dwarf/ranges.h"
#include "dwarf/unit_view.h"

#include <dwarf.h>
#include <inttypes.h>
#include <sys/param.h>

/* What the first DIE of an abbreviation has shown of all. */
struct shape {
	bool is_plain; /* It has no attribute that libdw is needed for. */
	bool is_quick; /* Also, its size is fixed, and it has no call_file. */
	bool is_bare;  /* Also, it has no children, and its decl_file is a byte at most. */
	uint32_t size;
	uint32_t file_offset;	    /* Where in a quick DIE its decl_file is. */
	struct attribute_spec file; /* Zeroed where it has none. */
};

/* Most DIEs describe types, and are stepped over by the quick reader. libdw decodes the others. */
struct walk {
	const struct unit *unit;
	struct unit_survey *survey;
	uint64_t file_limit;
	Dwarf_Die root;
	struct unit_root quick;
	struct abbrev_table
		abbrevs; /* Not the worker's, which a visitor may turn to another unit. */
	VECTOR(struct shape) shapes; /* By the index of the abbreviation. */
	VECTOR(die_id) functions;    /* For each open list of children, the function around it. */
	range_list ranges;
	die_visitor *visit;
	void *data;
};

static enum walked_attribute attribute_slot(unsigned name)
{
	switch (name) {
	case DW_AT_abstract_origin:
		return WALKED_ABSTRACT_ORIGIN;
	case DW_AT_specification:
		return WALKED_SPECIFICATION;
	case DW_AT_call_origin:
		return WALKED_CALL_ORIGIN;

	case DW_AT_high_pc:
		return WALKED_HIGH_PC;
	case DW_AT_ranges:
		return WALKED_RANGES;
	case DW_AT_location:
		return WALKED_LOCATION;
	case DW_AT_frame_base:
		return WALKED_FRAME_BASE;
	default:
		return WALKED_ATTRIBUTE_COUNT;
	}
}

static int keep_attribute(Dwarf_Attribute *attribute, void *data)
{
	struct walked_die *die = data;
	enum walked_attribute slot = attribute_slot(attribute->code);
	if (slot != WALKED_ATTRIBUTE_COUNT) {
		die->attributes[slot] = *attribute;
		die->present |= 1U << slot;
	}
	return DWARF_CB_OK;
}

static struct dwfind_error *read_ranges(struct walk *walk, struct walked_die *die)
{
	walk->ranges.count = 0;
	TRY(die_written_ranges(walk->unit, &die->raw, &walk->ranges, &die->range_damage));
	die->ranges = (struct range_span){walk->ranges.items, walk->ranges.count};
	return NULL;
}

static struct dwfind_error *undecodable(struct walk *walk, die_id id, const char *cause)
{
	Dwarf_Die die = die_beside(&walk->root, id);
	return error_new(DWFIND_ERROR_UNREADABLE, "decoding stops at DIE 0x%" PRIx64 ": %s",
			 dwarf_dieoffset(&die), cause);
}

static struct shape plain_shape(const struct abbrev_table *table, const struct abbrev *abbrev)
{
	struct shape shape = {
		.is_plain = true,
		.is_quick = abbrev->has_fixed_size && !slots_have(abbrev->slots, SLOT_CALL_FILE),
	};
	for (uint32_t i = 0; i < abbrev->spec_count; i++) {
		const struct attribute_spec *spec = &table->specs.items[abbrev->first_spec + i];
		if (spec->slot == SLOT_DECL_FILE) {
			shape.file = *spec;
			break;
		}
		shape.file_offset += spec->size;
	}
	shape.size = abbrev->size;
	shape.is_bare = shape.is_quick && !abbrev->has_children && shape.file.size <= 1;
	return shape;
}

/* Steps over a DIE's attributes. */
static void read_files(const struct walk *walk, const struct abbrev *abbrev,
		       const struct shape *shape, struct cursor *cursor, struct walked_die *die)
{
	if (!shape->is_quick) {
		struct die_values values;
		die_read(cursor, &walk->abbrevs, abbrev, &values);
		die->decl_file = die_number(&values, SLOT_DECL_FILE, 0);
		die->call_file = die_number(&values, SLOT_CALL_FILE, 0);
		return;
	}
	struct cursor bytes = cursor_split(cursor, abbrev->size);
	die->decl_file = (uint64_t)shape->file.constant;
	if (shape->file.size > 0 && cursor_take(&bytes, shape->file_offset))
		die->decl_file = value_read(&bytes, &walk->abbrevs.header, shape->file.form,
					    shape->file.size)
					 .number;
}

static struct dwfind_error *read_attributes(struct walk *walk, const struct abbrev *abbrev,
					    struct cursor *cursor, struct walked_die *die)
{
	size_t index = (size_t)(abbrev - walk->abbrevs.abbrevs.items);
	while (walk->shapes.count <= index)
		TRY(VECTOR_PUSH(&walk->shapes, (struct shape){0}));
	struct shape *shape = &walk->shapes.items[index];
	read_files(walk, abbrev, shape, cursor, die);
	if (cursor->failed)
		return undecodable(walk, die->id, "its attributes are damaged");
	if (shape->is_plain)
		return NULL;

	die->raw = die_beside(&walk->root, die->id);
	if (dwarf_getattrs(&die->raw, keep_attribute, die, 0) < 0)
		return undecodable(walk, die->id, dwarf_errmsg(-1));
	if (die->present == 0)
		*shape = plain_shape(&walk->abbrevs, abbrev);
	return die->present & WALKED_CODE ? read_ranges(walk, die) : NULL;
}

static struct dwfind_error *visit_die(struct walk *walk, die_id id, uint64_t code,
				      struct cursor *cursor)
{
	const struct abbrev *abbrev;
	TRY(abbrev_find(&walk->abbrevs, code, &abbrev));
	if (!abbrev)
		return undecodable(walk, id, "it has no abbreviation");
	Dwarf_Attribute attributes[WALKED_ATTRIBUTE_COUNT];
	bool is_function =
		abbrev->tag == DW_TAG_subprogram || abbrev->tag == DW_TAG_inlined_subroutine;
	struct walked_die die = {
		.id = id,
		.function = is_function ? id : walk->functions.items[walk->functions.count - 1],
		.tag = abbrev->tag,
		.attributes = attributes,
	};
	TRY(read_attributes(walk, abbrev, cursor, &die));
	if (die.decl_file != 0 || die.call_file != 0)
		die.present |= WALKED_FILES;
	if (walk->survey)
		survey_add_die(walk->survey, id);
	TRY(walk->visit(walk->data, &die));
	if (!abbrev->has_children)
		return NULL;
	if (walk->functions.count > MAX_DIE_DEPTH)
		return undecodable(walk, id, "DIEs nest deeper than the limit");
	return VECTOR_PUSH(&walk->functions, die.function);
}

/* Passes a run of members and plain types, in which no rule could find anything. */
static void pass_bare_dies(const struct walk *walk, struct cursor *cursor)
{
	const struct unit *header = &walk->quick.view.header;
	size_t known = MIN(MIN(walk->shapes.count, walk->abbrevs.in_order), INT8_MAX);
	const uint8_t *at = cursor->at;
	while (at < cursor->end && (size_t)*at - 1 < known) {
		const struct shape *shape = &walk->shapes.items[*at - 1];
		if (!shape->is_bare || shape->size + 1 >= (size_t)(cursor->end - at))
			break;
		uint64_t file = (at[1 + shape->file_offset] & shape->file.mask) |
				(uint64_t)shape->file.constant;
		if (file >= walk->file_limit)
			break;
		survey_add_die(walk->survey,
			       die_id_in(header, (uint32_t)(at - header->bytes.data)));
		at += 1 + shape->size;
	}
	cursor->at = at;
}

static struct dwfind_error *visit_all(struct walk *walk)
{
	const struct unit *header = &walk->quick.view.header;
	struct cursor cursor = cursor_over(bytes_from(header->bytes, header->header_size),
					   walk->quick.view.big_endian);
	TRY(VECTOR_PUSH(&walk->functions, NO_DIE));
	do {
		pass_bare_dies(walk, &cursor);
		die_id id = die_id_in(header, (uint32_t)(cursor.at - header->bytes.data));
		uint64_t code = cursor_uleb(&cursor);
		if (code == 0)
			walk->functions.count--;
		else
			TRY(visit_die(walk, id, code, &cursor));
	} while (walk->functions.count > 1 && cursor_left(&cursor) > 0);
	return NULL;
}

static void walk_release(struct walk *walk)
{
	abbrev_table_release(&walk->abbrevs);
	vector_release(&walk->shapes);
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
