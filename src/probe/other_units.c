#include "probe/other_units.h"

#include "dwarf/unit_map.h"
#include "find/scan.h"
#include "types/dwarf_types.h"

#include <dwarf.h>

typedef struct dwfind_error *unit_visitor(void *data, Dwarf_Die root);

/* A unit that cannot be read costs only itself. */
static struct dwfind_error *visit_units(struct image *image, const char *name, unit_visitor *visit,
					void *data)
{
	struct debuginfo *info;
	AUTO_VECTOR unit_list units = {0};
	TRY(image_debuginfo(image, &info));
	TRY(units_mentioning(info, name, &units));
	VECTOR_FOREACH(unit, &units) {
		Dwarf_Die root;
		struct dwfind_error *error = unit_root_die(*unit, &root);
		TRY(error ? context_tolerate(image_context(image), error) : visit(data, root));
	}
	return NULL;
}

struct record_search {
	const char *name;
	struct type found;
	bool is_ambiguous;
};

static bool is_same_record(struct type a, struct type b)
{
	int a_line = 0, b_line = 0;
	Dwarf_Die a_die = type_die(&a), b_die = type_die(&b);
	dwarf_decl_line(&a_die, &a_line);
	dwarf_decl_line(&b_die, &b_line);
	return a.size == b.size && a_line == b_line;
}

static struct dwfind_error *consider_record(void *data, Dwarf_Die *die)
{
	struct record_search *search = data;
	int tag = dwarf_tag(die);
	if ((tag != DW_TAG_structure_type && tag != DW_TAG_class_type &&
	     tag != DW_TAG_union_type) ||
	    compare_strings(dwarf_diename(die), search->name) != 0)
		return NULL;
	struct type record = type_from(*die);
	if (record.kind != DWFIND_TYPE_RECORD || record.is_declaration)
		return NULL;
	if (search->found.kind == DWFIND_TYPE_RECORD)
		search->is_ambiguous |= !is_same_record(search->found, record);
	else
		search->found = record;
	return NULL;
}

static struct dwfind_error *search_records(void *search, Dwarf_Die root)
{
	return scope_walk_top_level(root, consider_record, search);
}

/* DWARF 4 keeps its type units in a section of their own, which the scan does not read. */
static struct dwfind_error *search_type_units(struct record_search *search, Dwarf_Die near)
{
	Dwarf *dwarf = dwarf_cu_getdwarf(near.cu);
	Dwarf_Off offset = 0, next;
	size_t header_size;
	uint64_t signature;
	for (; dwarf_next_unit(dwarf, offset, &next, &header_size, NULL, NULL, NULL, NULL,
			       &signature, NULL) == 0 &&
	       next > offset;
	     offset = next) {
		Dwarf_Die root;
		if (dwarf_offdie_types(dwarf, offset + header_size, &root))
			TRY(search_records(search, root));
	}
	return NULL;
}

struct dwfind_error *other_units_complete(struct value_source *source, struct type *record)
{
	Dwarf_Die die = type_die(record);
	const char *name = die.addr ? dwarf_diename(&die) : NULL;
	if (!name)
		return NULL;
	struct record_search *search = map_get_string(&source->definitions, name);
	if (!search) {
		TRY_ALLOC(search = ARENA_NEW(source->arena, struct record_search, 1));
		search->name = name;
		TRY(visit_units(source->set->image, name, search_records, search));
		TRY(search_type_units(search, die));
		TRY(map_put_string(&source->definitions, name, search));
	}
	if (search->found.kind == DWFIND_TYPE_RECORD && !search->is_ambiguous)
		*record = search->found;
	return NULL;
}

static struct dwfind_error *complete_record(void *source, struct type *record)
{
	return other_units_complete(source, record);
}

struct dwfind_error *other_units_member(struct value_source *source, const struct type *record,
					const char *name, struct member *member)
{
	return type_member(record, name, (struct type_completer){complete_record, source}, member);
}

struct global_search {
	const char *name;
	variable_list *globals;
};

static struct dwfind_error *search_globals(void *data, Dwarf_Die root)
{
	const struct global_search *search = data;
	return scope_globals(root, search->name, search->globals);
}

struct dwfind_error *other_units_globals(struct value_source *source, const char *name,
					 variable_list *globals)
{
	struct global_search search = {name, globals};
	return visit_units(source->set->image, name, search_globals, &search);
}
