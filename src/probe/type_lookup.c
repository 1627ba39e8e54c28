#include "probe/type_lookup.h"

#include "types/c_types.h"
#include "values/btf_search.h"

struct dwfind_error *type_complete(struct value_source *source, struct type *record)
{
	btf_complete(record);
	return type_finder_complete(&source->types, record);
}

static struct dwfind_error *complete_record(void *source, struct type *record)
{
	return type_complete(source, record);
}

struct type_completer type_completer_of(struct value_source *source)
{
	return (struct type_completer){complete_record, source};
}

struct inspector inspector_at(const struct site_scope *scope)
{
	return (struct inspector){scope_maker(scope), type_completer_of(scope->source),
				  scope->language};
}

struct dwfind_error *type_by_name(const struct site_scope *scope,
				  const struct type_spelling *spelling, struct type *type,
				  struct value *value)
{
	const struct arch *arch = scope_maker(scope)->arch;
	struct found_type found = {0};
	found.exists = !spelling->keyword && c_type_named(arch, spelling->name, &found.type);
	if (!found.exists && scope->btf)
		found = btf_find_type(scope->btf, spelling->keyword, spelling->name);
	else if (!found.exists)
		TRY(type_finder_find(&scope->source->types, &scope->frame, spelling->keyword,
				     spelling->name, &found));
	if (!found.exists)
		return value_refuse(scope, value, DWFIND_ERROR_NOT_FOUND, "%s a type '%s'",
				    scope->btf ? "the BTF lacks" : "no unit describes",
				    spelling->text);
	if (found.is_ambiguous)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"different types bear the name '%s'; write its scopes, or probe "
			"where only one is known",
			spelling->text);
	*type = found.type;
	for (unsigned star = 0; star < spelling->stars; star++)
		*type = type_pointer_to(type, arch->address_size);
	return NULL;
}
