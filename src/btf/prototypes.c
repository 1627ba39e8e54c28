#include "btf/prototypes.h"

#include "base/symbol_spelling.h"
#include "target/banner.h"

/* The length of the function's name in the source, or 0 where the suffix is that of a clone. */
static size_t own_name_length(const char *symbol)
{
	const char *dot = strchr(symbol, '.');
	if (!dot)
		return strlen(symbol);
	/* Link-time optimisation renames a static function that it leaves as it is. */
	bool is_renamed = (starts_with(dot, ".llvm.") || starts_with(dot, ".lto_priv.")) &&
			  strchr(dot + 1, '.') == strrchr(dot, '.');
	return is_renamed ? (size_t)(dot - symbol) : 0;
}

static bool is_same_prototype(const struct btf_file *file, const struct btf_type *a,
			      const struct btf_type *b)
{
	bool is_same = a->type == b->type && btf_vlen(a) == btf_vlen(b);
	for (uint16_t i = 0; is_same && i < btf_vlen(a); i++)
		is_same = btf_params(a)[i].type == btf_params(b)[i].type &&
			  compare_strings(btf_file_name(file, btf_params(a)[i].name_off),
					  btf_file_name(file, btf_params(b)[i].name_off)) == 0;
	return is_same;
}

/* A function of the base is the kernel's, and no module's. */
static void find_by_name(const struct btf_file *file, const char *name, struct prototype *found)
{
	for (uint32_t id = file->first_own, end = btf_file_end(file); id < end; id++) {
		const struct btf_type *function = btf_file_type(file, id);
		if (!btf_is_func(function) || btf_vlen(function) == BTF_FUNC_EXTERN ||
		    compare_strings(btf_file_name(file, function->name_off), name) != 0)
			continue;
		const struct btf_type *type = btf_file_type(file, function->type);
		if (!type || !btf_is_func_proto(type))
			found->refusal = "its prototype in the BTF is damaged";
		else if (found->type && !is_same_prototype(file, found->type, type))
			found->refusal =
				"several functions bear its name, with different prototypes";
		else
			found->type = type;
	}
}

/* Clones count, since the prototype may be that of their function. */
static bool is_shared(const struct symbols *symbols, const struct symbol *symbol, const char *name)
{
	struct symbol_span code = symbols_in_code(symbols);
	size_t length = strlen(name);
	VECTOR_FOREACH(other, &code)
		if (other->name[0] == name[0] && other->address != symbol->address &&
		    is_made_from(other->name, name) && own_name_length(other->name) == length)
			return true;
	return false;
}

/*
 * pahole keeps one function of a name. Only if it is told to does it compare the others, and leave
 * the name out where they differ. The kernels that have it mark their kfuncs tell it that too.
 */
static bool has_compared_namesakes(const struct btf_file *file)
{
	for (uint32_t id = btf_file_end(file); id-- > 1;) {
		const struct btf_type *tag = btf_file_type(file, id);
		if (btf_is_decl_tag(tag) &&
		    compare_strings(btf_file_name(file, tag->name_off), "bpf_kfunc") == 0)
			return true;
	}
	return false;
}

static struct dwfind_error *find_for_name(const struct btf_file *file,
					  const struct symbols *symbols,
					  const struct symbol *symbol, struct prototype *found)
{
	AUTO_FREE char *name = strndup(symbol->name, own_name_length(symbol->name));
	TRY_ALLOC(name);
	find_by_name(file, name, found);
	if (found->refusal || !*name || !is_shared(symbols, symbol, name))
		return NULL;
	if (!found->type)
		found->refusal = "several functions bear its name, and the BTF has none of them";
	else if (!has_compared_namesakes(file))
		found->refusal = "several functions bear its name, and the BTF does not say whose "
				 "prototype it has";
	return NULL;
}

struct dwfind_error *prototype_of_symbol(struct image *image, const struct btf_file *file,
					 const struct symbol *symbol, struct prototype *found)
{
	*found = (struct prototype){0};
	if (!own_name_length(symbol->name)) {
		found->refusal = "it is a clone or a part of its function, whose parameters the "
				 "compiler may have dropped or moved";
		return NULL;
	}
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	TRY(find_for_name(file, symbols, symbol, found));
	struct symbol_span aliases = symbols_starting_at(symbols, symbol->address);
	VECTOR_FOREACH(alias, &aliases)
		if (!found->type && !found->refusal && alias != symbol)
			TRY(find_for_name(file, symbols, alias, found));
	if (!found->type && !found->refusal)
		found->refusal = "the BTF has no prototype for it, as for assembly, or a function "
				 "whose parameters are optimised out";
	if (found->refusal)
		found->type = NULL;

	bool is_by_clang = false;
	if (found->type && !symbol->is_global)
		TRY(image_is_built_by_clang(image, &is_by_clang));
	if (is_by_clang)
		found->doubt = "clang may drop a static function's parameters without renaming it, "
			       "and BTF need not show that";
	return NULL;
}
