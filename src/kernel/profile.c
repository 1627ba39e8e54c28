#include "kernel/profile.h"

#include "target/symbols.h"

static const struct {
	const char *name;
	const char *symbol; /* Its address is taken or it is global, so it is never inlined. */
	const char *readme;
} features[FEATURE_COUNT] = {
	[FEATURE_BTF_ARGUMENTS] = {"arguments by BTF (CONFIG_PROBE_EVENTS_BTF_ARGS)",
				   "btf_find_func_proto", "<argname>"},
	[FEATURE_ARGUMENTS_AT_RETURN] = {"arguments in a return probe, which came with Linux 6.9",
					 "trace_kprobe_entry_handler",
					 "kernel return probes support"},
	[FEATURE_CHAR_TYPE] = {"the type char, which came with Linux 6.3", "print_type_char",
			       " char, "},
	[FEATURE_PATH_TYPES] = {"the types %pd and %pD, which came with Linux 6.10",
				"traceprobe_expand_dentry_args", "%pd/%pD"},
};

static struct dwfind_error *has_symbol(struct image *image, const char *name, bool *has)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols_named(image, name, &found));
	*has = found.count > 0;
	return NULL;
}

/* Each search reads all names, so only a query that needs the profile pays for it. */
static struct dwfind_error *create_profile(struct image *image, void **value)
{
	AUTO_FREE struct kernel_profile *profile = calloc(1, sizeof(*profile));
	TRY_ALLOC(profile);
	if (image_kind(image) == IMAGE_KERNEL)
		TRY(has_symbol(image, "kprobe_dispatcher", &profile->is_known));
	for (size_t i = 0; profile->is_known && i < FEATURE_COUNT; i++)
		TRY(has_symbol(image, features[i].symbol, &profile->has[i]));
	*value = TAKE(profile);
	return NULL;
}

static const struct image_extra profile_kind = {create_profile, free};

struct dwfind_error *kernel_profile_of(struct image *image, struct kernel_profile *profile)
{
	void *value;
	TRY(image_extra(image_kernel(image) ?: image, &profile_kind, &value));
	*profile = *(const struct kernel_profile *)value;
	return NULL;
}

struct dwfind_error *kernel_profile_assume(struct image *image, struct kernel_profile profile)
{
	void *value;
	TRY(image_extra(image, &profile_kind, &value));
	struct kernel_profile *own = value;
	if (!own->is_known)
		*own = profile;
	return NULL;
}

struct kernel_profile kernel_profile_from_readme(const char *readme)
{
	struct kernel_profile profile = {.is_known = true};
	for (size_t i = 0; i < FEATURE_COUNT; i++)
		profile.has[i] = strstr(readme, features[i].readme);
	return profile;
}

const char *kernel_feature_name(enum kernel_feature feature)
{
	return features[feature].name;
}
