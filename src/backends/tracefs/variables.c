/* Lists the variables at each site, as a definition would fetch them. */
#include "backends/tracefs/definitions.h"
#include "backends/tracefs/fetch.h"
#include "base/filter.h"
#include "base/options.h"
#include "probe/global_names.h"

#include <dwfind/variables.h>

struct listing {
	struct dwfind_scopes shown;
	struct dwfind_variable_options options;
	const struct filter *filter;
	struct point point;
	struct site_set set;
	struct value_source source;
	struct arena arena;
};

/* A record or an array that is too big to record may still have parts that are not. */
static struct dwfind_error *judge(const struct site_scope *scope, const struct variable *variable,
				  struct object *object, struct value *value)
{
	struct argument_request request = {.expression = variable->name,
					   .variable = variable->name};
	TRY(value_start(scope, variable, value));
	struct value started = *value;
	*object = value->missing ? (struct object){.type = variable_type(variable)} : value->object;
	TRY(value_finish(scope, &request, value));
	if (value->fetch || type_is_scalar(&object->type))
		return NULL;

	request.cast = (struct fetch_type){.format = FORMAT_HEX, .bits = 8};
	*value = started;
	TRY(value_finish(scope, &request, value));
	value->fetch = NULL;
	if (value->loss && !variable->is_global && !tracefs_loss(scope_maker(scope), object))
		value->missing = NULL;
	return NULL;
}

static struct dwfind_error *is_fetchable_from(const struct site_scope *origin,
					      const struct variable *variable, uint64_t address,
					      bool *result)
{
	struct site_scope scope = *origin;
	struct object object;
	struct value value;
	scope.frame.address = address;
	scope.frame.view = LAST_VIEW;
	scope.frame.is_inline_entry = scope.frame.is_early = false;
	TRY(judge(&scope, variable, &object, &value));
	*result = !value.missing;
	return NULL;
}

static struct dwfind_error *find_ranges(const struct site_scope *scope,
					const struct variable *variable,
					struct dwfind_variable *shown)
{
	const struct symbols *symbols;
	AUTO_VECTOR range_list ranges = {0};
	TRY(image_symbols(scope_image(scope), &symbols));
	uint64_t here = scope->site->address;
	TRY(variable->declared ? VECTOR_PUSH(&ranges, (struct range){here, here + 1})
			       : variable_ranges(&scope->frame, variable, &ranges));
	VECTOR_SORT(&ranges, ranges_by_start);

	struct dwfind_variable_range *last = NULL;
	VECTOR_FOREACH(range, &ranges) {
		const struct symbol *symbol = symbol_holding(symbols, range->low);
		bool at_start, at_end;
		if (!symbol || range->low >= range->high)
			continue;
		TRY(is_fetchable_from(scope, variable, range->low, &at_start));
		TRY(is_fetchable_from(scope, variable, range->high - 1, &at_end));
		if (!at_start)
			continue;
		/* An entry value, for one, holds only at the first instruction. */
		uint64_t start = range->low - symbol->address;
		uint64_t end = at_end ? range->high - symbol->address : start + 1;
		if (last && last->symbol == symbol->name && start <= last->end) {
			last->end = end > last->end ? end : last->end;
			continue;
		}
		struct dwfind_variable_range *next =
			ARENA_NEW(scope->source->arena, struct dwfind_variable_range, 1);
		TRY_ALLOC(next);
		*next = (struct dwfind_variable_range){NULL, symbol->name, start, end};
		*(last ? &last->next : &shown->ranges) = next;
		last = next;
	}
	return NULL;
}

static struct dwfind_error *describe(struct listing *listing, const struct site_scope *scope,
				     const struct variable *variable, struct dwfind_variable *shown)
{
	struct object object;
	struct value value;
	TRY(judge(scope, variable, &object, &value));
	*shown = (struct dwfind_variable){.name = variable->name,
					  .kind = variable->is_global ? DWFIND_VARIABLE_GLOBAL
						  : variable->is_parameter
							  ? DWFIND_VARIABLE_PARAMETER
							  : DWFIND_VARIABLE_LOCAL,
					  .missing = value.missing};
	TRY(value_publish(&listing->source, object.whole, &object.type, &shown->value,
			  &shown->value_type));
	shown->type = shown->value_type->name;
	if (value.fetch) {
		AUTO_TEXT struct text fetch = {0};
		text_printf(&fetch, "%s:", value.fetch);
		fetch_type_write(value.type, &fetch);
		TRY_ALLOC(shown->fetch = text_finish(&fetch, &listing->arena));
	}
	if (listing->options.with_ranges && !variable->is_global)
		TRY(find_ranges(scope, variable, shown));
	return NULL;
}

/* A unit may declare a global before it defines it. */
static struct dwfind_error *drop_repeats(variable_list *globals)
{
	AUTO_MAP struct map by_symbol = {0};
	size_t kept = 0;
	VECTOR_FOREACH(global, globals) {
		struct variable *known = map_get_string(&by_symbol, variable_symbol_name(global));
		if (!known) {
			known = &globals->items[kept++];
			*known = *global;
			TRY(map_put_string(&by_symbol, variable_symbol_name(known), known));
		} else if (global->holder.addr && !known->holder.addr) {
			*known = *global;
		}
	}
	globals->count = kept;
	return NULL;
}

/* A local may hide a global. Globals that share a name are shown in full, as -D takes them. */
static struct dwfind_error *add_globals(const struct site_scope *scope, variable_list *visible)
{
	AUTO_VECTOR variable_list globals = {0};
	AUTO_MAP struct map seen = {0};
	AUTO_MAP struct map shared = {0};
	TRY(globals_in_scope(scope, NULL, &globals));
	TRY(drop_repeats(&globals));
	VECTOR_FOREACH(global, &globals)
		TRY(map_put_string(map_get_string(&seen, global->name) ? &shared : &seen,
				   global->name, global));
	VECTOR_FOREACH(global, &globals) {
		struct variable shown = *global;
		if (map_get_string(&shared, global->name))
			TRY(global_full_name(scope, global->die, global->name, &shown.name));
		const struct variable *local = scope_find(&scope->locals, shown.name);
		if (!local || !site_scope_shows(scope, local))
			TRY(VECTOR_PUSH(visible, shown));
	}
	return NULL;
}

static struct dwfind_error *list_scope(struct listing *listing, const struct site_scope *scope,
				       struct dwfind_scope *shown)
{
	AUTO_VECTOR variable_list visible = {0};
	VECTOR_FOREACH(local, &scope->locals) {
		if (site_scope_shows(scope, local))
			TRY(VECTOR_PUSH(&visible, *local));
	}
	if (listing->options.with_globals && scope->has_frame)
		TRY(add_globals(scope, &visible));

	const struct dwfind_variable **link = &shown->variables;
	VECTOR_FOREACH(variable, &visible) {
		if (!filter_passes(listing->filter, variable->name))
			continue;
		struct dwfind_variable *next =
			ARENA_NEW(&listing->arena, struct dwfind_variable, 1);
		TRY_ALLOC(next);
		TRY(describe(listing, scope, variable, next));
		*link = next;
		link = &next->next;
	}
	return NULL;
}

static struct dwfind_error *list_sites(struct listing *listing)
{
	const struct dwfind_scope **items =
		ARENA_NEW(&listing->arena, const struct dwfind_scope *, listing->set.sites.count);
	TRY_ALLOC(listing->shown.items = items);
	struct value failure = {0};
	VECTOR_FOREACH(site, &listing->set.sites) {
		AUTO_SITE_SCOPE struct site_scope scope = {0};
		TRY(site_scope_open(&listing->source, &listing->point, site, true, &scope));
		if (!scope.has_variables) {
			TRY(site_scope_failure(&scope, &failure));
			TRY(site_set_skip(&listing->set, site, "no-debuginfo", failure.missing));
			continue;
		}
		struct dwfind_scope *shown = ARENA_NEW(&listing->arena, struct dwfind_scope, 1);
		TRY_ALLOC(items[listing->shown.count++] = shown);
		shown->site = &site->shown;
		TRY(list_scope(listing, &scope, shown));
	}
	if (listing->shown.count == 0)
		return error_new(failure.code, "cannot list the variables at %s: %s",
				 listing->point.text, failure.missing);
	if (failure.missing)
		TRY(caveat_warn(site_caveats(&listing->set, NULL), "no-debuginfo",
				"leaving out sites of %s: %s", listing->point.text,
				failure.missing));
	listing->shown.caveats = listing->set.caveats;
	listing->shown.skipped = site_set_skipped(&listing->set);
	return NULL;
}

static struct dwfind_error *fill_listing(struct dwfind_target *target, const char *point,
					 struct listing *listing)
{
	const struct dwfind_variable_options *options = &listing->options;
	if (options->filter)
		TRY(filter_parse(options->filter, &listing->arena, &listing->filter));
	TRY(point_parse(target, point, &listing->arena, &listing->point));
	TRY(sites_resolve(target, &listing->point, options->sites, &listing->set));
	listing->source = value_source_for(&listing->set, &tracefs_backend, &listing->arena);
	return list_sites(listing);
}

struct dwfind_error *dwfind_list_variables(struct dwfind_target *target, const char *point,
					   const struct dwfind_variable_options *options,
					   struct dwfind_scopes **scopes)
{
	struct listing *listing = calloc(1, sizeof(*listing));
	TRY_ALLOC(listing);
	struct dwfind_error *error = OPTIONS_READ(&listing->options, options);
	if (!error)
		error = fill_listing(target, point, listing);
	if (error)
		dwfind_scopes_free(&listing->shown);
	else
		*scopes = &listing->shown;
	return error;
}

void dwfind_scopes_free(struct dwfind_scopes *scopes)
{
	struct listing *listing = (struct listing *)scopes;
	if (!listing)
		return;
	value_source_release(&listing->source);
	site_set_release(&listing->set);
	arena_release(&listing->arena);
	free(listing);
}
