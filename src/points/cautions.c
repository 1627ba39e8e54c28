#include "points/cautions.h"

#include "base/limits.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "dwarf/stand_ins.h"
#include "functions/folding.h"
#include "points/ifunc.h"
#include "points/unwinding.h"
#include "target/symbols.h"

enum {
	MOST_FOLDED_NAMED = 8,
};

/* One instantiation of a template may be folded with another that the point takes in too. */
static bool is_asked_for(const struct site *site, const struct folded_function *other)
{
	const struct definition *definition = site->definition;
	if (!definition || other->identity.file != definition->file ||
	    other->identity.decl_line != definition->decl_line)
		return false;
	VECTOR_FOREACH(instance, &definition->instances)
		if (instance->die && instance->die->id == other->die)
			return true;
	return false;
}

static struct dwfind_error *caution_folding(struct site_set *set, struct site *site)
{
	const struct symbols *symbols;
	TRY(image_symbols(set->image, &symbols));
	/* Folding leaves each function its symbol. */
	if (!site->die ||
	    (site->symbol && symbols_starting_at(symbols, site->symbol->address).count < 2))
		return NULL;
	AUTO_VECTOR folded_list folded = {0};
	TRY(functions_folded_at(site->address, (struct function_ref){site->tree, site->die},
				&folded));
	AUTO_TEXT struct text others = {0};
	size_t count = 0;
	VECTOR_FOREACH(other, &folded)
		if (!is_asked_for(site, other) && count++ < MOST_FOLDED_NAMED)
			text_printf(&others, "%s%s", count > 1 ? ", " : "", other->name);
	if (count == 0)
		return NULL;
	if (count > MOST_FOLDED_NAMED)
		text_append(&others, " and others");
	if (!site->die->is_inlined)
		TRY(caveat_warn(
			site_caveats(set, site), "folded",
			"%s was folded with identical code, so calls of %s fire its probe too",
			site->shown.function, text_string(&others)));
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

static struct dwfind_error *caution_hazard(struct site_set *set, struct site *site)
{
	static const char *const dangers[] = {
		[HAZARD_THROWS] = "an exception from",
		[HAZARD_MAY_THROW] = "an exception from",
		[HAZARD_SWITCHES_STACKS] = "a switch of stacks by",
	};
	struct hazard hazard;
	TRY(find_return_hazard(set->image, site, &set->harmless, &hazard));
	if (hazard.kind == HAZARD_NONE)
		return NULL;
	const char *callee = "an indirect call";
	if (hazard.callee)
		TRY(symbol_display_name(set->image, &(struct symbol){.name = hazard.callee},
					&set->arena, &callee));
	return caveat_warn(
		site_caveats(set, site), "unsafe-return",
		"a uretprobe on %s kills the program if %s %s passes through it\n%s%%exit is safe.",
		site->shown.function, dangers[hazard.kind], callee, site->shown.function);
}

static struct dwfind_error *check_uretprobe(struct site_set *set, struct site *site)
{
	const struct instance *instance = site->instance;
	const char *function = site->shown.function;
	if (code_is_go(set->image, instance->tree))
		return error_new(
			DWFIND_ERROR_REFUSED,
			"%%return is refused for Go: a uretprobe replaces the return address, "
			"which crashes the program when its stack moves\nProbe %s%%exit instead.",
			function);
	const char *name = instance->symbol ? instance->symbol->name : "";
	if (strcmp(name, "_start") == 0)
		return caveat_warn(
			site_caveats(set, site), "unsafe-return",
			"_start has no return address, so a uretprobe on it may overwrite "
			"argc and crash the program");
	if (returns_twice(name))
		return caveat_warn(
			site_caveats(set, site), "unsafe-return",
			"%s keeps its return address to use it again, so a uretprobe, which "
			"replaces that address, may crash the program\n%s%%exit is safe.",
			name, function);
	return caution_hazard(set, site);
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
	/* An address or a file's line is found with no lookup. */
	struct basis basis = set->lookup.image ? set->lookup.basis : image_basis(set->image);
	TRY(site_rests_on(set, site, &basis));
	if (site->shown.kind == DWFIND_SITE_RETURN)
		TRY(caution_return(set, site));
	if (site->doubt)
		TRY(site_add_note(set, site, "inexact-count", "%s", site->doubt));
	if (site->is_entry)
		TRY(caution_entry(set, site));
	return caution_folding(set, site);
}
