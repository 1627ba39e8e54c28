#include "points/site.h"

#include "address/locate.h"
#include "base/limits.h"
#include "dwarf/lines.h"
#include "points/site_limit.h"
#include "target/addresses.h"

static struct dwfind_error *set_address(struct site_set *set, struct site *site, uint64_t address)
{
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	const struct symbol *own = site->instance ? site->instance->symbol : NULL;
	bool is_in_own = own && address >= own->address &&
			 (address == own->address || address - own->address < own->size);
	const struct section *section = image_section_at(set->image, address);
	struct dwfind_site *shown = &site->shown;
	site->address = address;
	site->symbol = is_in_own ? own : symbol_holding(symbols, address);
	shown->target = image_path(set->image);
	shown->address = address_for_display(set->image, address);
	shown->section = section ? section->name : NULL;
	shown->symbol = site->symbol ? site->symbol->name : NULL;
	shown->offset = site->symbol ? address - site->symbol->address : 0;
	shown->has_file_offset = address_to_file_offset(set->image, address, &shown->file_offset);
	shown->has_runtime_address =
		address_to_runtime(set->image, address, &shown->runtime_address);
	return NULL;
}

static struct dwfind_error *set_view(struct site_set *set, struct site *site)
{
	const struct line_table *lines;
	struct dwfind_error *error = unit_lines(site->tree->unit, &lines);
	if (error)
		return context_tolerate(image_context(set->image), error);
	const struct line_row *row = line_row_at(lines, site->address);
	site->view = row && row->address == site->address ? row->view : 0;
	return NULL;
}

/* The row in force may be a neighbour's, in padding, a cold part or folded code. */
static struct dwfind_error *set_line(struct site_set *set, struct site *site)
{
	struct debuginfo *info;
	AUTO_ERROR struct dwfind_error *no_debuginfo = image_debuginfo(set->image, &info);
	if (no_debuginfo)
		return take_if_fatal(&no_debuginfo);
	AUTO_SOURCE_LOCATION struct source_location location = {0};
	TRY(locate_in_symbol(set->image, site->symbol, site->address, &location));
	struct source_frame frame = {0};
	/* An offset into inlined code is still the outer function's site, at the line of the call.
	 */
	bool is_outer = site->die && !site->die->is_inlined;
	if (location.frames.count > 0)
		frame = location.frames.items[is_outer ? location.frames.count - 1 : 0];
	site->shown.file = frame.file;
	site->shown.line = frame.file ? frame.line : 0;
	return site->tree ? set_view(set, site) : NULL;
}

struct dwfind_error *site_move(struct site_set *set, struct site *site, uint64_t address)
{
	TRY(set_address(set, site, address));
	return site->tree ? set_line(set, site) : NULL;
}

static struct dwfind_error *set_callers(struct site_set *set, struct site *site)
{
	const struct dwfind_caller **end = &site->shown.callers;
	for (const struct function_die *die = site->die;
	     die->is_inlined && die->parent != NO_INDEX;) {
		struct dwfind_caller *caller;
		TRY_ALLOC(caller = ARENA_NEW(&set->arena, struct dwfind_caller, 1));
		const struct source_file *file = unit_file(site->tree->unit, die->call_file);
		caller->file = file ? file->path : NULL;
		caller->line = die->call_line;
		die = function_parent(site->tree, die);
		TRY(function_kept_name(site->tree, die, &caller->function));
		*end = caller;
		end = (const struct dwfind_caller **)&caller->next;
	}
	return NULL;
}

struct dwfind_error *site_describe(struct site_set *set, struct site *site)
{
	TRY(set_address(set, site, site->address));
	site->shown.file = site->file ? site->file->path : NULL;
	site->shown.line = site->line;
	if (!site->file && !site->is_entry)
		TRY(set_line(set, site));
	if (site->die) {
		TRY(function_kept_name(site->tree, site->die, &site->shown.function));
		TRY(set_callers(set, site));
	}
	if (!site->shown.function && site->symbol)
		TRY(symbol_display_name(set->image, site->symbol, &set->arena,
					&site->shown.function));
	return NULL;
}

int site_order(const void *left, const void *right)
{
	const struct site *a = left;
	const struct site *b = right;
	if (a->address != b->address)
		return ORDER(a->address, b->address);
	if (a->shown.branch != b->shown.branch)
		return ORDER(a->shown.branch, b->shown.branch);
	/* Of a function and a copy inlined at its entry, the function comes first. */
	if (a->die == b->die && a->callee.die != b->callee.die)
		return ORDER(a->callee.die ? a->callee.die->id : NO_DIE,
			     b->callee.die ? b->callee.die->id : NO_DIE);
	if (a->die != b->die)
		return ORDER(a->die ? a->die->id : NO_DIE, b->die ? b->die->id : NO_DIE);
	return a->line != b->line ? ORDER(a->line, b->line) : ORDER(a->view, b->view);
}

struct dwfind_error *site_set_add(struct site_set *set, const struct site *site)
{
	if (set->sites.count >= MAX_SITES)
		return error_new(DWFIND_ERROR_REFUSED,
				 "the point has more than %d sites, which is the limit", MAX_SITES);
	TRY(site_set_check_limit(set));
	return VECTOR_PUSH(&set->sites, *site);
}

struct dwfind_error *site_set_skip(struct site_set *set, const struct site *site, const char *code,
				   const char *message)
{
	struct skipped_site *skipped;
	TRY_ALLOC(skipped = ARENA_NEW(&set->arena, struct skipped_site, 1));
	*skipped = (struct skipped_site){{NULL, &skipped->site.shown, code, message}, *site};
	TRY(VECTOR_PUSH(&set->skipped, skipped));
	if (set->skipped.count > 1)
		set->skipped.items[set->skipped.count - 2]->shown.next = &skipped->shown;
	return NULL;
}

struct dwfind_error *site_set_omit(struct site_set *set, struct omission omission)
{
	const struct instance *instance = omission.instance;
	struct site site = {
		.shown.kind = instance->die && instance->die->is_inlined ? DWFIND_SITE_INLINE
									 : DWFIND_SITE_ENTRY,
		.address = instance->entry,
		.is_entry = true,
		.tree = instance->tree,
		.die = instance->die,
		.instance = instance,
	};
	TRY(site_describe(set, &site));
	return site_set_skip(set, &site, omission.code, omission.reason);
}

const struct dwfind_skipped_site *site_set_skipped(const struct site_set *set)
{
	return set->skipped.count > 0 ? &set->skipped.items[0]->shown : NULL;
}

struct caveats site_caveats(struct site_set *set, struct site *site)
{
	return (struct caveats){image_context(set->image), &set->arena,
				site ? &site->shown.caveats : &set->caveats};
}

struct dwfind_error *site_add_note(struct site_set *set, struct site *site, const char *code,
				   const char *format, ...)
{
	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);
	TRY_ALLOC(message);
	return note_append(&site->shown.notes, &set->arena, code, message);
}

struct dwfind_error *site_rests_on(struct site_set *set, struct site *site,
				   const struct basis *basis)
{
	if (!basis->code)
		return NULL;
	set->basis = *basis;
	return basis_add_note(basis, &set->arena, &site->shown.notes);
}

void site_set_release(struct site_set *set)
{
	lookup_release(&set->lookup);
	lookup_release(&set->file_lookup);
	vector_release(&set->sites);
	vector_release(&set->skipped);
	map_release(&set->harmless);
	arena_release(&set->arena);
}
