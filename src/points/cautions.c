#include "points/cautions.h"

#include "base/limits.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "points/ifunc.h"
#include "target/symbols.h"

#include <dwarf.h>

enum {
	/* Each costs a lookup, so a glob that matches half a library does not ask about them all.
	 */
	MOST_ALIASES_ASKED = 8,
	MOST_DEFINITIONS_ASKED = 16,
};

/* An alias is another name for the same source. A folded function has source of its own. */
static struct dwfind_error *has_other_source(struct site_set *set, const struct symbol *other,
					     const struct definition *definition, bool *is_other)
{
	AUTO_LOOKUP struct lookup lookup;
	TRY(lookup_function(set->image, other->name, NULL, &lookup));
	*is_other = false;
	VECTOR_FOREACH(found, &lookup.definitions)
		VECTOR_FOREACH(instance, &found->instances)
			if (instance->symbol && instance->symbol->address == other->address &&
			    found->file &&
			    (found->file != definition->file ||
			     found->decl_line != definition->decl_line))
				*is_other = true;
	return NULL;
}

static struct dwfind_error *caution_folding(struct site_set *set, struct site *site)
{
	const struct definition *definition = site->definition;
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	struct symbol_span here = symbols_starting_at(symbols, site->instance->symbol->address);
	if (here.count < 2 || !definition->file)
		return NULL;
	if (set->lookup.definitions.count > MOST_DEFINITIONS_ASKED)
		return site_add_note(set, site, "shared-address",
				     "%zu symbols name this address: aliases, or folded functions",
				     here.count);
	AUTO_TEXT struct text others = {0};
	for (size_t i = 0; i < here.count && i < MOST_ALIASES_ASKED; i++) {
		const struct symbol *other = &here.items[i];
		bool is_other = false;
		if (other != site->instance->symbol && other->kind == SYMBOL_FUNCTION)
			TRY(has_other_source(set, other, definition, &is_other));
		const char *name;
		TRY(symbol_display_name(set->image, other, &set->arena, &name));
		if (is_other)
			text_printf(&others, "%s%s", others.bytes.count ? ", " : "", name);
	}
	if (others.bytes.count == 0)
		return NULL;
	TRY(caveat_warn(site_caveats(set, site), "folded",
			"%s was folded with identical code, so calls of %s fire its probe too",
			definition->name, text_string(&others)));
	return site_add_note(set, site, "folded", "calls of %s fire it too", text_string(&others));
}

static struct dwfind_error *caution_ifunc(struct site_set *set, struct site *site)
{
	const char *name = site->instance->symbol->name;
	AUTO_TEXT struct text candidates = {0};
	TRY(ifunc_describe_candidates(set->image, site->instance, &candidates));
	TRY(caveat_warn(
		site_caveats(set, site), "ifunc-resolver",
		"%s is an IFUNC: this is its resolver, which runs once, at load time, and not "
		"for each call\n%s",
		name, text_string(&candidates)));
	return site_add_note(set, site, "ifunc-resolver", "this is the resolver of %s", name);
}

static struct dwfind_error *caution_entry(struct site_set *set, struct site *site)
{
	const struct definition *definition = site->definition;
	const struct instance *instance = site->instance;
	if (instance->kind == INSTANCE_INLINED) {
		bool has_code = false;
		VECTOR_FOREACH(range, &instance->ranges)
			has_code |= range->high > range->low;
		return has_code ? NULL
				: site_add_note(
					  set, site, "empty-range",
					  "the copy has an empty range: no instruction is its own");
	}
	if (definition->evidence == EVIDENCE_SYMBOL_ONLY)
		TRY(site_add_note(set, site, "symbol-only",
				  "only the symbol table knows this function"));
	if (!instance->symbol)
		return NULL;
	if (instance->symbol->kind == SYMBOL_IFUNC)
		return caution_ifunc(set, site);
	if (strchr(instance->symbol->name, '.') &&
	    is_made_from(instance->symbol->name, definition->base_name) &&
	    strcmp(instance->symbol->name, definition->base_name) != 0)
		TRY(site_add_note(set, site, "clone",
				  "a copy that the compiler renamed, and whose parameters it may "
				  "have changed"));
	return NULL;
}

static bool returns_twice(const char *name)
{
	static const char *const names[] = {"setjmp", "sigsetjmp", "vfork", "getcontext",
					    "swapcontext"};
	name += strspn(name, "_");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

static struct dwfind_error *never_returns(const struct instance *instance, bool *result)
{
	struct function_ref ref = {instance->tree, instance->die};
	*result = false;
	for (unsigned hops = 0; ref.die && hops < MAX_LINK_CHAIN && !*result; hops++) {
		*result = ref.die->is_noreturn;
		TRY(function_follow(&ref));
	}
	return NULL;
}

static struct dwfind_error *check_uretprobe(struct site_set *set, struct site *site)
{
	const struct instance *instance = site->instance;
	bool is_go = instance->tree ? instance->tree->language == DW_LANG_Go
				    : image_section_named(set->image, ".go.buildinfo") != NULL;
	if (is_go)
		return error_suggest(error_new(DWFIND_ERROR_REFUSED,
					       "%%return is refused for Go: a uretprobe replaces "
					       "the return address, "
					       "which crashes the program when its stack "
					       "moves\nProbe the lines of the "
					       "return statements instead."),
				     REMEDY(LIST_LINES, site->shown.function));
	const char *name = instance->symbol ? instance->symbol->name : "";
	if (strcmp(name, "_start") == 0)
		TRY(caveat_warn(site_caveats(set, site), "unsafe-return",
				"_start has no return address, so a uretprobe on it may overwrite "
				"argc and crash the program"));
	else if (returns_twice(name))
		TRY(caveat_warn(
			site_caveats(set, site), "unsafe-return",
			"%s keeps its return address to use it again, so a uretprobe, which "
			"replaces that address, may crash the program",
			name));
	return NULL;
}

static struct dwfind_error *caution_return(struct site_set *set, struct site *site)
{
	const struct definition *definition = site->definition;
	bool is_endless;
	TRY(never_returns(site->instance, &is_endless));
	if (is_endless)
		TRY(caveat_warn(site_caveats(set, site), "never-returns",
				"%s never returns, so its return probe never fires",
				definition->name));
	return image_kind(set->image) == IMAGE_PROGRAM ? check_uretprobe(set, site) : NULL;
}

struct dwfind_error *site_add_cautions(struct site_set *set, struct site *site)
{
	if (site->shown.kind == DWFIND_SITE_RETURN)
		TRY(caution_return(set, site));
	if (site->doubt)
		TRY(site_add_note(set, site, "inexact-count", "%s", site->doubt));
	if (site->is_entry)
		TRY(caution_entry(set, site));
	const struct symbol *symbol = site->definition ? site->instance->symbol : NULL;
	return symbol && symbol->kind != SYMBOL_IFUNC ? caution_folding(set, site) : NULL;
}
