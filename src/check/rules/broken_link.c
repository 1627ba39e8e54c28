/* An origin or specification that dangles, loops, or leads to the wrong kind of DIE. */
#include "base/limits.h"
#include "check/survey.h"
#include "dwarf/names.h"

#include <dwarf.h>
#include <inttypes.h>

enum {
	RECENT_LINKS = 251,
};

/* Compilers link blocks, labels and types in many ways, so only these two kinds are judged. */
static bool may_lead_to(int tag, int target)
{
	switch (tag) {
	case DW_TAG_subprogram:
	case DW_TAG_inlined_subroutine:
		return target == DW_TAG_subprogram || target == DW_TAG_entry_point;
	case DW_TAG_formal_parameter:
	case DW_TAG_variable:
		return target == DW_TAG_formal_parameter || target == DW_TAG_variable ||
		       target == DW_TAG_member || target == DW_TAG_constant ||
		       target == DW_TAG_GNU_formal_parameter_pack;
	default:
		return true;
	}
}

static bool chain_ends(Dwarf_Die die)
{
	for (int length = 0; length < MAX_LINK_CHAIN; length++) {
		Dwarf_Attribute link;
		if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
		    !dwarf_attr(&die, DW_AT_specification, &link))
			return true;
		if (!dwarf_formref_die(&link, &die))
			return true;
	}
	return false;
}

struct sound_links {
	struct pending_link links[RECENT_LINKS];
};

/* `root` is that of the unit that the link leads into. */
static struct dwfind_error *judge(struct inspection *inspection, const struct pending_link *link,
				  Dwarf_Die *root, struct sound_links *sound)
{
	struct subject subject = {.die = link->from, .function_die = link->function};

	if (!survey_has_die(survey_of_die(inspection, link->to), link->to))
		return report_finding(inspection, subject,
				      "%s dangles: no DIE starts at 0x%" PRIx64,
				      attribute_name(link->attribute).text,
				      debuginfo_die_offset(inspection->info, link->to));
	/* Many copies share an origin, and libdw is slow to decode it. */
	struct pending_link *recent = &sound->links[link->to % COUNT_OF(sound->links)];
	if (recent->to == link->to && recent->tag == link->tag)
		return NULL;
	Dwarf_Die target = die_beside(root, link->to);
	if (!may_lead_to(link->tag, dwarf_tag(&target)))
		return report_finding(
			inspection, subject,
			"%s leads from a %s to the wrong kind of DIE: a %s at 0x%" PRIx64,
			attribute_name(link->attribute).text, tag_name(link->tag).text,
			tag_name(dwarf_tag(&target)).text, dwarf_dieoffset(&target));
	if (!chain_ends(target))
		return report_finding(inspection, subject, "%s loops, by way of 0x%" PRIx64,
				      attribute_name(link->attribute).text,
				      dwarf_dieoffset(&target));
	*recent = *link;
	return NULL;
}

static struct dwfind_error *note_link(struct inspection *inspection, const struct walked_die *die,
				      enum slot slot, uint16_t attribute)
{
	const struct unit *unit = inspection->contents->unit;
	if (!die_has(die->values, slot) || die->values->of[slot].form == DW_FORM_ref_sig8)
		return NULL;
	die_id to = walked_link(die, slot);
	if (to == NO_DIE)
		return report_finding(inspection, walked_subject(die),
				      "%s dangles: it leads outside the units",
				      attribute_name(attribute).text);
	struct pending_link link = {die->id, die->function, to, attribute, (uint16_t)die->tag};
	return VECTOR_PUSH(&survey_of_unit(inspection, unit)->links, link);
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	TRY(note_link(inspection, die, SLOT_ORIGIN, DW_AT_abstract_origin));
	TRY(note_link(inspection, die, SLOT_SPECIFICATION, DW_AT_specification));
	return note_link(inspection, die, SLOT_CALL_ORIGIN, DW_AT_call_origin);
}

/* Judges the links within the unit, and keeps only the others. */
static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	struct unit_survey *unit = survey_of_unit(inspection, inspection->contents->unit);
	AUTO_VECTOR link_list links = unit->links;
	unit->links = (link_list){0};
	if (!unit->is_readable)
		return NULL;
	Dwarf_Die root;
	TRY(unit_root_die(inspection->contents->unit, &root));
	struct sound_links sound = {0};
	VECTOR_FOREACH(link, &links) {
		if (survey_of_die(inspection, link->to) == unit)
			TRY(judge(inspection, link, &root, &sound));
		else
			TRY(VECTOR_PUSH(&unit->links, *link));
	}
	return NULL;
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	struct sound_links sound = {0};
	for (size_t i = 0; i < inspection->survey->unit_count; i++) {
		VECTOR_FOREACH(link, &inspection->survey->units[i].links) {
			if (!survey_of_die(inspection, link->to)->is_readable)
				continue;
			Dwarf_Die root;
			TRY(unit_root_die(debuginfo_unit_of(inspection->info, link->to), &root));
			TRY(judge(inspection, link, &root, &sound));
		}
	}
	return NULL;
}

const struct rule broken_link_rule = {
	.shown.code = "broken-link",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary =
		"an origin or specification that dangles, loops or leads to the wrong kind of DIE",
	.shown.cost = "The DIE has no name, so probes on its function miss this copy, and its "
		      "variables cannot be asked for. A loop can hang other tools.",
	.die_attributes = WALKED_LINKS,
	.inspect_die = inspect_die,
	.inspect_unit = inspect_unit,
	.inspect_image = inspect_image,
};
