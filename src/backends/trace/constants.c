#include "backends/trace/constants.h"

#include "types/btf_types.h"
#include "types/dwarf_types.h"
#include "values/shown/errno_names.h"
#include "values/shown/view.h"

#include <dwarf.h>

enum {
	MAX_NESTING = 8,
};

struct search {
	const char *name; /* Without its qualifiers. */
	struct dwfind_shown *found;
	bool is_ambiguous;
};

static void search_type(struct search *search, const struct type *type)
{
	for (struct enumerator each = {0};
	     type->kind == DWFIND_TYPE_ENUMERATION && type_next_enumerator(type, &each);) {
		if (compare_strings(each.name, search->name) != 0)
			continue;
		search->is_ambiguous |= search->found->kind && search->found->number != each.number;
		*search->found = (struct dwfind_shown){
			.kind = type->is_signed ? DWFIND_SHOWN_SIGNED : DWFIND_SHOWN_UNSIGNED,
			.number = each.number};
	}
}

/* Rust's variants and nullopt have no number. A choice may guard another, as in v[2]. */
/* NOLINTNEXTLINE(misc-no-recursion): a view has a bounded depth. */
static void search_variants(struct search *search, const struct view *view)
{
	for (const struct view *part = view->parts; part && view->kind == VIEW_CHOICE;
	     part = part->next) {
		if (compare_strings(part->text, search->name) == 0)
			*search->found = (struct dwfind_shown){.kind = DWFIND_SHOWN_VARIANT,
							       .text = part->text};
		search_variants(search, part);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it. */
static void search_scope(struct search *search, Dwarf_Die scope, unsigned depth)
{
	Dwarf_Die die;
	for (int end = dwarf_child(&scope, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_enumeration_type) {
			struct type type = type_from(die);
			search_type(search, &type);
		} else if (depth < MAX_NESTING &&
			   (tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
			    tag == DW_TAG_class_type)) {
			search_scope(search, die, depth + 1);
		}
	}
}

static struct dwfind_error *search_units(struct search *search, const struct traced_probe *probe)
{
	AUTO_MAP struct map searched = {0};
	VECTOR_FOREACH(traced, &probe->sites) {
		const struct site *site = traced->site;
		struct frame frame;
		if (search->found->kind || !site->die || site->tree->unit->go)
			continue;
		TRY(frame_init(site->tree, site->die, site->address, site->view, &frame));
		Dwarf_Die unit = frame_declaring_unit(&frame);
		if (map_get(&searched, (uintptr_t)unit.addr))
			continue;
		TRY(map_put(&searched, (uintptr_t)unit.addr, search));
		search_scope(search, unit, 0);
	}
	return NULL;
}

/* BTF has no units, so all of its enumerations are in scope, a module's own first. */
static struct dwfind_error *search_btf(struct search *search, struct image *image)
{
	const struct btf_file *file;
	TRY(image_btf(image, &file));
	for (uint32_t id = file ? btf_file_end(file) : 0; id-- > 1;) {
		if (btf_is_any_enum(btf_file_type(file, id))) {
			struct type type = type_from_btf(file, id);
			search_type(search, &type);
		}
		if (id == file->first_own && search->found->kind)
			break;
	}
	return NULL;
}

static struct dwfind_shown built_in(const char *name)
{
	static const char *const zeros[] = {"false", "NULL", "nullptr", "nil"};
	struct dwfind_shown constant = {.kind = DWFIND_SHOWN_UNSIGNED};
	for (size_t i = 0; i < COUNT_OF(zeros); i++)
		if (strcmp(name, zeros[i]) == 0)
			return constant;
	for (constant.number = 1; constant.number <= MAX_ERRNO; constant.number++)
		if (strcmp(name, "true") == 0 ||
		    compare_strings(name, strerrorname_np((int)constant.number)) == 0)
			return constant;
	return (struct dwfind_shown){.kind = DWFIND_SHOWN_MISSING};
}

struct dwfind_error *constant_by_name(const struct traced_probe *probe, const char *name,
				      struct dwfind_shown *constant)
{
	const char *colon = strrchr(name, ':');
	struct search search = {colon ? colon + 1 : name, constant, false};
	*constant = (struct dwfind_shown){.kind = DWFIND_SHOWN_MISSING};
	VECTOR_FOREACH(site, &probe->sites) {
		VECTOR_FOREACH(each, &site->values) {
			if (!each->value || traced_value_is_shown(probe, each))
				continue;
			search_type(&search, &each->value->object.type);
			search_variants(&search, each->value->view);
		}
	}
	TRY(search_units(&search, probe));
	const struct site_set *set =
		probe->plan.set.basis.code ? &probe->plan.set : &probe->entry_plan.set;
	if (!constant->kind && set->basis.code)
		TRY(search_btf(&search, set->image));
	if (search.is_ambiguous)
		return error_new(DWFIND_ERROR_REFUSED,
				 "several enumerators are named %s; give the number", search.name);
	if (!constant->kind)
		*constant = built_in(name);
	return NULL;
}
