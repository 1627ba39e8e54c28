#include "backends/tracefs/dialect.h"

#include "kernel/profile.h"
#include "types/dwarf_types.h"

#include <inttypes.h>

enum {
	MOST_SLOTS = 2048, /* For N in $argN, and in a kprobe's $stackN. */
};

static struct dwfind_error *require(const struct site_scope *scope, enum kernel_feature feature,
				    const struct argument_request *request, const char *instead,
				    struct value *value)
{
	struct kernel_profile profile;
	TRY(kernel_profile_of(scope_image(scope), &profile));
	const char *name = kernel_feature_name(feature);
	if (profile.is_known && !profile.has[feature])
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED, "this kernel lacks %s; %s",
				    name, instead);
	if (!profile.is_known && request->is_implied)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "it needs a kernel with %s; name it if yours is one", name);
	if (!profile.is_known && !value->caveat)
		TRY_ALLOC(value->caveat = arena_printf(scope->source->arena,
						       "it needs a kernel with %s", name));
	return NULL;
}

static struct dwfind_error *check_type(const struct site_scope *scope,
				       const struct argument_request *request, struct value *value)
{
	enum fetch_format format = value->type.format;
	if (format >= FORMAT_SYMBOL && image_kind(scope_image(scope)) == IMAGE_PROGRAM)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"that type describes the kernel's memory, so only a kprobe has it");
	if (format == FORMAT_CHARACTER)
		return require(scope, FEATURE_CHAR_TYPE, request, "use u8", value);
	if (format == FORMAT_DENTRY)
		return require(scope, FEATURE_PATH_TYPES, request, "use DENTRY->d_name.name:string",
			       value);
	if (format == FORMAT_FILE)
		return require(scope, FEATURE_PATH_TYPES, request,
			       "use FILE->f_path.dentry->d_name.name:string", value);
	return NULL;
}

/* The kernel looks only its own functions up, and not those of modules. */
static struct dwfind_error *consults_btf(struct image *image, bool *consults)
{
	struct kernel_profile profile = {0};
	if (image_kind(image) == IMAGE_KERNEL)
		TRY(kernel_profile_of(image, &profile));
	*consults = profile.has[FEATURE_BTF_ARGUMENTS];
	return NULL;
}

static struct dwfind_error *replace_base(const struct site_scope *scope, const char *base,
					 struct value *value)
{
	const char *start = strchr(value->fetch, '$');
	TRY_ALLOC(value->fetch = arena_printf(scope->source->arena, "%.*s%s%s",
					      (int)(start - value->fetch), value->fetch, base,
					      start + strcspn(start, ")")));
	return NULL;
}

static bool has_result(const struct site_scope *scope)
{
	Dwarf_Die function = scope->frame.outer_die;
	return (scope->has_frame ? type_of(&function) : scope->result).kind != DWFIND_TYPE_VOID;
}

/* BTF would refuse $retval for a void function, and give each function's a type of its own. */
static struct dwfind_error *adapt_result(const struct site_scope *scope, struct value *value)
{
	const struct arch *arch = scope_maker(scope)->arch;
	bool consults;
	TRY(consults_btf(scope_image(scope), &consults));
	if (!consults || !arch)
		return NULL;
	if (value->type.format == FORMAT_DEFAULT)
		value->type = value->declared =
			(struct fetch_type){FORMAT_HEX, .bits = (uint8_t)word_bits(arch)};
	if (has_result(scope))
		return NULL;
	return replace_base(scope, arch_register(arch, (uint64_t)arch->return_value)->tracefs,
			    value);
}

/* The kernel reads N only in decimal. */
static struct dwfind_error *adapt_slot(const struct site_scope *scope, const struct fetch *fetch,
				       struct value *value)
{
	const char *name = fetch->base == FETCH_ARGUMENT ? "$arg" : "$stack";
	if (fetch->number > MOST_SLOTS && image_kind(scope_image(scope)) != IMAGE_PROGRAM)
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "a kprobe has only up to %s%d", name, MOST_SLOTS);
	const char *base = arena_printf(scope->source->arena, "%s%" PRIu64, name, fetch->number);
	TRY_ALLOC(base);
	return replace_base(scope, base, value);
}

struct dwfind_error *dialect_adapt(const struct site_scope *scope,
				   const struct argument_request *request, struct value *value)
{
	struct fetch fetch;
	if (!request || !fetch_parse(value->fetch, &fetch))
		return NULL;
	if (fetch.base == FETCH_ARGUMENT && fetch.number == 0)
		return require(scope, FEATURE_BTF_ARGUMENTS, request, "name its vmlinux", value);
	if (fetch.base == FETCH_RETVAL)
		TRY(adapt_result(scope, value));
	if (fetch.base == FETCH_ARGUMENT || fetch.base == FETCH_STACK_SLOT)
		TRY(adapt_slot(scope, &fetch, value));
	if (!value->missing && fetch.base == FETCH_ARGUMENT && scope->is_return)
		TRY(require(scope, FEATURE_ARGUMENTS_AT_RETURN, request,
			    "fetch it with a second probe, at the entry", value));
	return value->missing ? NULL : check_type(scope, request, value);
}

struct dwfind_error *dialect_renames(struct image *image, const char *fetch, bool *renames)
{
	*renames = false;
	return starts_with(fetch, "$arg") && !strchr(fetch, '*') ? consults_btf(image, renames)
								 : NULL;
}
