#include "values/other_units.h"

#include "dwarf/unit_map.h"
#include "find/scan.h"

struct dwfind_error *other_units_visit(struct image *image, const char *name, unit_visitor *visit,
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

struct global_search {
	const char *name;
	variable_list *globals;
};

static struct dwfind_error *search_globals(void *data, Dwarf_Die root)
{
	const struct global_search *search = data;
	return scope_globals(root, search->name, search->globals);
}

struct dwfind_error *other_units_globals(struct image *image, const char *name,
					 variable_list *globals)
{
	struct global_search search = {name, globals};
	return other_units_visit(image, name, search_globals, &search);
}
