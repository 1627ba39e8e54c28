/* Which variables a site has, and the one move that a site may make to reach them. */
#include "probe/value.h"

#include "probe/call_values.h"
#include "probe/declared_scope.h"
#include "probe/exit_result.h"
#include "target/addresses.h"

struct value_source value_source_for(struct site_set *set, const struct backend *backend,
				     struct arena *arena)
{
	return (struct value_source){set,
				     backend,
				     {arena, image_arch(set->image)},
				     .arena = arena,
				     .types = {.image = set->image, .arena = arena}};
}

void value_source_release(struct value_source *source)
{
	map_release(&source->shown_types);
	map_release(&source->namesakes);
	map_release(&source->globals);
	type_finder_release(&source->types);
}

static const struct dwfind_term *name_section(void *data, const struct dwfind_term *term)
{
	const struct value_source *source = data;
	const struct section *section = term->kind == DWFIND_TERM_ADDRESS
						? image_section_at(source->set->image, term->number)
						: NULL;
	if (!section)
		return term;
	struct dwfind_term shown = *term;
	shown.name = section->name;
	shown.number = address_for_display(source->set->image, term->number);
	return term_make(&source->maker, shown);
}

struct dwfind_error *value_publish(struct value_source *source, const struct dwfind_term *term,
				   const struct type *type, const struct dwfind_term **shown_term,
				   const struct dwfind_type **shown_type)
{
	if (term) {
		*shown_term = term_rewrite(&source->maker, term, name_section, source);
		TRY_ALLOC(term_loss(*shown_term) != LOSS_NO_MEMORY);
	}
	return type ? type_publish(type, &source->shown_types, source->arena, shown_type) : NULL;
}

void site_scope_release(struct site_scope *scope)
{
	vector_release(&scope->locals);
}

/* Go moves a parameter that escapes to the heap, and from there on calls it "&name". */
static struct dwfind_error *follow_escapes(struct site_scope *scope)
{
	VECTOR_FOREACH(copy, &scope->locals) {
		if (!copy->is_indirect || copy->depth > 0)
			continue;
		AUTO_VECTOR range_list ranges = {0};
		TRY(variable_ranges(&scope->frame, copy, &ranges));
		bool has_moved = ranges_hold((struct range_span){ranges.items, ranges.count},
					     scope->frame.address);
		VECTOR_FOREACH(original, &scope->locals) {
			if (original->is_indirect || original->depth > 0 ||
			    strcmp(original->name, copy->name) != 0)
				continue;
			copy->is_parameter = original->is_parameter;
			*original = has_moved ? *copy : *original;
			copy->is_outside = true;
		}
	}
	return NULL;
}

static struct dwfind_error *read_scope(const struct point *point, struct site_scope *scope)
{
	const struct site *site = scope->site;
	if (site->shown.call)
		return call_scope_read(scope);
	bool names_no_row = point->kind == POINT_ADDRESS || point->kind == POINT_MARKER ||
			    (point->kind == POINT_OFFSET && !site->is_entry);
	/* The debuginfo of a function that starts with padding holds for the padding too. */
	uint64_t address = site->address;
	if (site->is_entry && site->instance && site->instance->kind == INSTANCE_COPY &&
	    address < site->instance->entry)
		address = site->instance->entry;
	TRY(frame_init(site->tree, site->die, address, names_no_row ? LAST_VIEW : site->view,
		       &scope->frame));
	scope->frame.is_inline_entry = site->is_entry && site->die->is_inlined;
	scope->frame.is_early = site->is_early;
	scope->locals.count = 0;
	struct frame blocks = scope->frame;
	blocks.address = site->last_own_address ?: address;
	TRY(scope_locals(&blocks, &scope->locals));
	return follow_escapes(scope);
}

/*
 * Unoptimised code gives every variable a stack slot for life, but a record that came by address.
 * rustc never says whether it optimised, and even then keeps a borrowed parameter in a slot.
 */
static bool lives_in_slots(const struct site_scope *scope)
{
	if (frame_is_known_optimised(&scope->frame))
		return false;
	bool has_slot = false, has_parameter_slot = false, has_loose_record = false;
	VECTOR_FOREACH(variable, &scope->locals) {
		bool is_fixed = variable_has_fixed_home(variable);
		has_slot |= is_fixed;
		has_parameter_slot |= is_fixed && variable->is_parameter;
		if (is_fixed || !variable->is_parameter || !variable->holder.addr)
			continue;
		if (variable_type(variable).kind != DWFIND_TYPE_RECORD)
			return false;
		has_loose_record = true;
	}
	return has_loose_record ? has_parameter_slot : has_slot;
}

static bool stays_at_entry(const struct point *point)
{
	return point->kind == POINT_RETURN || point->kind == POINT_EXIT ||
	       point->kind == POINT_CALL || point->kind == POINT_OFFSET ||
	       point->kind == POINT_ADDRESS || point->kind == POINT_MARKER;
}

static struct dwfind_error *move_past_prologue(const struct point *point, struct site *site,
					       struct site_scope *scope)
{
	const struct frame *frame = &scope->frame;
	uint64_t body;
	if (stays_at_entry(point) || frame->function != frame->outer || !frame_is_at_entry(frame))
		return NULL;
	if (!lives_in_slots(scope))
		return NULL;
	TRY(frame_body_start(frame, &body));
	/* The body may start with a loop, and an early return may skip the prologue. */
	if (body <= site->address || !frame_passes_once(frame, body))
		return NULL;

	struct site_set *set = scope->source->set;
	TRY(site_move(set, site, body));
	site->view = 0;
	site->is_entry = false;
	TRY(site_add_note(set, site, "after-prologue",
			  "the variables live in stack slots, so the site is after the prologue, "
			  "which stores the parameters there"));
	return read_scope(point, scope);
}

struct dwfind_error *site_scope_open(struct value_source *source, const struct point *point,
				     struct site *site, bool may_move, struct site_scope *scope)
{
	*scope = (struct site_scope){
		.source = source, .site = site, .is_return = point->kind == POINT_RETURN};
	if (!site->die && !site->callee.die)
		return declared_scope_read(site, scope);
	if ((site->die ? site->tree : site->callee.tree)->unit->go)
		return NULL;
	TRY(read_scope(point, scope));
	scope->has_frame = scope->has_variables = scope->has_result_type = true;
	scope->language = scope->frame.tree->language;
	scope->result = result_type(&scope->frame);
	return may_move ? move_past_prologue(point, site, scope) : NULL;
}

bool site_scope_shows(const struct site_scope *scope, const struct variable *variable)
{
	if (variable->is_outside || variable->is_global)
		return false;
	/* clang gives one name to all the parameters of a pack. */
	const struct variable *meant = scope_find(&scope->locals, variable->name);
	return meant == variable || (variable->is_parameter && meant->is_parameter);
}

struct dwfind_error *site_scope_needs_dwarf(const struct site_scope *scope, const char *lack,
					    struct value *value)
{
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *cause = image_debuginfo(scope_image(scope), &info);
	return value_refuse(scope, value, dwfind_error_code(cause), "%s; %s", lack,
			    dwfind_error_message(cause));
}

struct dwfind_error *site_scope_failure(const struct site_scope *scope, struct value *value)
{
	if (scope->refusal)
		return site_scope_needs_dwarf(scope, scope->refusal, value);
	struct debuginfo *info;
	const struct dwfind_error *cause = scope->source->set->lookup.missing;
	AUTO_ERROR struct dwfind_error *error = image_debuginfo(scope_image(scope), &info);
	cause = cause ?: error ?: debuginfo_lack_of_dwarf(info);
	if (cause)
		return value_refuse(scope, value, dwfind_error_code(cause), "%s",
				    dwfind_error_message(cause));
	return value_refuse(
		scope, value, DWFIND_ERROR_REFUSED,
		"no debuginfo describes this code, which may be assembly or folded into "
		"another function; fetch a register by its name");
}
