#include "find/kernel_names.h"

#include "base/text.h"
#include "find/lookup.h"

/* Sets `*found` to the name made of these parts, if it is still NULL and that function has code. */
static struct dwfind_error *try_name(struct image *image, struct arena *arena, const char *before,
				     const char *name, const char *after, const char **found)
{
	if (*found)
		return NULL;
	const char *whole;
	TRY_ALLOC(whole = arena_printf(arena, "%s%s%s", before, name, after));
	AUTO_LOOKUP struct lookup lookup;
	TRY(lookup_function(image, whole, NULL, &lookup));
	*found = lookup.definitions.count > 0 ? whole : NULL;
	return NULL;
}

/* Since Linux 6.10 each allocator is a macro, which profiles its caller around the function. */
static struct dwfind_error *lead_to_allocator(struct image *image, struct arena *arena,
					      const char *name)
{
	const char *function = NULL;
	TRY(try_name(image, arena, "", name, "_noprof", &function));
	TRY(try_name(image, arena, "_", name, "_noprof", &function));
	if (!function)
		return NULL;
	return error_suggest(error_new(DWFIND_ERROR_NOT_FOUND,
				       "no function named '%s' in %s: it is a macro, around %s",
				       name, image_path(image), function),
			     REMEDY(FIND_SITES, function));
}

static const char *system_call_prefix(const struct image *image)
{
	switch (image_header(image)->e_machine) {
	case EM_X86_64:
		return "__x64_sys_";
	case EM_386:
		return "__ia32_sys_";
	case EM_AARCH64:
		return "__arm64_sys_";
	case EM_S390:
		return "__s390x_sys_";
	case EM_RISCV:
		return "__riscv_sys_";
	default:
		return "sys_";
	}
}

/* SYSCALL_DEFINE makes an entry that takes the saved registers, and a body that is inlined. */
static struct dwfind_error *lead_to_system_call(struct image *image, struct arena *arena,
						const char *name)
{
	const char *call = starts_with(name, "sys_") ? name + strlen("sys_") : name;
	const char *entry = NULL, *body = NULL;
	TRY(try_name(image, arena, system_call_prefix(image), call, "", &entry));
	if (!entry)
		return NULL;
	TRY(try_name(image, arena, "__do_sys_", call, "", &body));
	struct dwfind_error *error = error_new(
		DWFIND_ERROR_NOT_FOUND,
		"no function named '%s' in %s: it is a system call, which is entered at %s", name,
		image_path(image), entry);
	if (body)
		error = error_add_line(error, "Its body, which has the parameters by name, is %s.",
				       body);
	return error_suggest(error, REMEDY(FIND_SITES, body ?: entry));
}

struct dwfind_error *lead_to_kernel_name(struct image *image, const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	return lead_to_system_call(image, &arena, name) ?: lead_to_allocator(image, &arena, name);
}
