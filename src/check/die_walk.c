#include "check/die_walk.h"

#include "base/limits.h"

#include <dwarf.h>
#include <inttypes.h>

struct level {
	Dwarf_Die die;
	die_id function;
};

struct walk {
	const struct unit *unit;
	VECTOR(struct level) path; /* From the root down to the DIE being read. */
	VECTOR(struct range) ranges;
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
	case DW_AT_decl_file:
		return WALKED_DECL_FILE;
	case DW_AT_call_file:
		return WALKED_CALL_FILE;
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

static struct dwfind_error *read_ranges(struct walk *walk, Dwarf_Die *raw, struct walked_die *die)
{
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;
	walk->ranges.count = 0;
	while ((next = dwarf_ranges(raw, next, &base, &low, &high)) > 0)
		TRY(VECTOR_PUSH(&walk->ranges, (struct range){low, high}));
	die->ranges = (struct range_span){walk->ranges.items, walk->ranges.count};
	die->range_damage = next < 0 ? dwarf_errmsg(-1) : NULL;
	return NULL;
}

static struct level *deepest(struct walk *walk)
{
	return &walk->path.items[walk->path.count - 1];
}

static struct dwfind_error *undecodable(Dwarf_Die *die)
{
	const char *cause = dwarf_errmsg(-1);
	return error_new(DWFIND_ERROR_UNREADABLE, "decoding stops at DIE 0x%" PRIx64 ": %s",
			 dwarf_dieoffset(die), cause);
}

static struct dwfind_error *visit_deepest(struct walk *walk, die_visitor *visit, void *data)
{
	struct level *level = deepest(walk);
	Dwarf_Attribute attributes[WALKED_ATTRIBUTE_COUNT];
	struct walked_die die = {
		.id = die_id_in(walk->unit, (uint32_t)dwarf_cuoffset(&level->die)),
		.tag = dwarf_tag(&level->die),
		.attributes = attributes,
	};
	if (dwarf_getattrs(&level->die, keep_attribute, &die, 0) < 0)
		return undecodable(&level->die);

	if (die.tag == DW_TAG_subprogram || die.tag == DW_TAG_inlined_subroutine)
		level->function = die.id;
	else
		level->function = walk->path.count > 1 ? level[-1].function : NO_DIE;
	die.function = level->function;
	if (die.present & WALKED_CODE)
		TRY(read_ranges(walk, &level->die, &die));
	return visit(data, &die);
}

/* Moves to the next DIE in file order. After the last, the path is empty. */
static struct dwfind_error *advance(struct walk *walk)
{
	Dwarf_Die next;
	Dwarf_Die *die = &deepest(walk)->die;
	int status = dwarf_haschildren(die) > 0 ? dwarf_child(die, &next) : 1;
	if (status == 0 && walk->path.count > MAX_DIE_DEPTH)
		return error_new(DWFIND_ERROR_UNREADABLE, "DIEs are nested more than %d deep",
				 MAX_DIE_DEPTH);
	if (status == 0)
		return VECTOR_PUSH(&walk->path, (struct level){.die = next});

	for (; status > 0 && walk->path.count > 1; walk->path.count--) {
		die = &deepest(walk)->die;
		status = dwarf_siblingof(die, &next);
		if (status == 0) {
			*die = next;
			return NULL;
		}
	}
	walk->path.count = 0;
	return status < 0 ? undecodable(die) : NULL;
}

static void walk_release(struct walk *walk)
{
	vector_release(&walk->path);
	vector_release(&walk->ranges);
}

struct dwfind_error *walk_dies(const struct unit *unit, die_visitor *visit, void *data)
{
	CLEANUP(walk_release) struct walk walk = {.unit = unit};
	Dwarf_Die root;
	TRY(unit_root_die(unit, &root));
	TRY(VECTOR_PUSH(&walk.path, (struct level){.die = root}));
	while (walk.path.count > 0) {
		TRY(visit_deepest(&walk, visit, data));
		TRY(advance(&walk));
	}
	return NULL;
}
