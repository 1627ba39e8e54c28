#include "find/moved_bodies.h"

#include "find/row_places.h"
#include "functions/bodies.h"

/* What all copies of a function link to, or else the DIE itself. */
static die_id origin_of(const struct function_die *die)
{
	return die->link ?: die->id;
}

static bool has_part_symbol(const struct instance *instance)
{
	return instance->die && instance->symbol && is_body_symbol(instance->symbol->name);
}

static struct dwfind_error *take_parts(struct definition *definition, function_ref_list *bodies)
{
	/* Only its origin shows that an inlined copy is of a part, whose own copy always remains.
	 */
	AUTO_MAP struct map origins = {0};
	VECTOR_FOREACH(instance, &definition->instances)
		if (has_part_symbol(instance))
			TRY(map_put(&origins, origin_of(instance->die), &origins));
	if (origins.count == 0)
		return NULL;
	size_t kept = 0;
	VECTOR_FOREACH(instance, &definition->instances) {
		if (has_part_symbol(instance) || (instance->die && instance->die->is_inlined &&
						  map_get(&origins, origin_of(instance->die))))
			TRY(VECTOR_PUSH(bodies,
					(struct function_ref){instance->tree, instance->die}));
		else
			definition->instances.items[kept++] = *instance;
	}
	definition->instances.count = kept;
	return NULL;
}

struct dwfind_error *findings_take_coroutine_parts(struct findings *findings,
						   const struct query *query)
{
	if (query->name && is_body_symbol(query->name->text))
		return NULL;
	VECTOR_FOREACH(definition, &findings->lookup->definitions)
		if (!is_body_name(definition->base_name))
			TRY(take_parts(definition, &findings->bodies));
	return NULL;
}

struct dwfind_error *findings_take_part(struct findings *findings, struct function_ref part)
{
	VECTOR_FOREACH(die, &part.tree->functions)
		if (origin_of(die) == origin_of(part.die) && die_is_instance(part.tree, die))
			TRY(VECTOR_PUSH(&findings->bodies, (struct function_ref){part.tree, die}));
	return NULL;
}

/* Definitions that have one name, leaving scopes and template arguments aside. */
struct namesake {
	size_t index;
	struct namesake *next;
};

static struct dwfind_error *add_namesake(struct lookup *lookup, struct map *namesakes, size_t index)
{
	const struct definition *definition = &lookup->definitions.items[index];
	const char *key;
	TRY_ALLOC(key = own_name(definition->base_name, &lookup->arena));
	struct namesake *added;
	TRY_ALLOC(added = ARENA_NEW(&lookup->arena, struct namesake, 1));
	*added = (struct namesake){index, map_get_string(namesakes, key)};
	return map_put_string(namesakes, key, added);
}

/* Of overloads, the body is from the last one that is declared before it. */
static struct definition *definition_around(const struct lookup *lookup,
					    const struct map *namesakes, const char *name,
					    struct source_place body)
{
	struct definition *around = NULL;
	for (const struct namesake *at = map_get_string(namesakes, name); at; at = at->next) {
		struct definition *definition = &lookup->definitions.items[at->index];
		if (definition->instances.count > 0 && definition->file == body.file &&
		    definition->decl_line <= body.line &&
		    (!around || definition->decl_line > around->decl_line))
			around = definition;
	}
	return around;
}

static struct dwfind_error *add_body(struct findings *findings, struct map *namesakes,
				     struct function_ref body)
{
	struct lookup *lookup = findings->lookup;
	struct identity identity;
	struct instance instance;
	const char *source;
	TRY(function_identify(body.tree, body.die, &identity));
	TRY(instance_of_die(findings->symbols, body, NULL, &instance));
	TRY(body_source(body, &lookup->arena, &source));
	if (!source)
		TRY(function_qualified_name(body.tree, body.die, &lookup->arena, &source));
	struct source_place place = {identity.file, identity.decl_line};
	if (place.line == 0 && body.die->is_inlined)
		place = (struct source_place){unit_file(body.tree->unit, body.die->call_file),
					      body.die->call_line};
	else if (place.line == 0)
		place = first_place(&instance);
	instance.kind = INSTANCE_CONTINUATION;
	instance.is_moved_body = true;

	const char *name;
	TRY_ALLOC(name = own_name(source, &lookup->arena));
	struct definition *around = definition_around(lookup, namesakes, name, place);
	if (around)
		return VECTOR_PUSH(&around->instances, instance);
	if (!may_be_all_that_remains(identity.name))
		return NULL;
	struct definition remains = {source, name, place.file, place.line,
				     .evidence = EVIDENCE_CODE};
	TRY(VECTOR_PUSH(&lookup->definitions, remains));
	size_t index = lookup->definitions.count - 1;
	TRY(VECTOR_PUSH(&lookup->definitions.items[index].instances, instance));
	return add_namesake(lookup, namesakes, index);
}

struct dwfind_error *findings_add_bodies(struct findings *findings)
{
	const function_ref_list *bodies = &findings->bodies;
	AUTO_MAP struct map namesakes = {0};
	for (size_t i = 0; bodies->count > 0 && i < findings->lookup->definitions.count; i++)
		TRY(add_namesake(findings->lookup, &namesakes, i));
	VECTOR_FOREACH(body, bodies)
		TRY(add_body(findings, &namesakes, *body));
	return NULL;
}
