#include "backends/tracefs/same_build.h"

#include "base/text.h"
#include "target/running_kernel.h"

#include <sys/utsname.h>

static struct dwfind_error *refuse_other_build(struct dwfind_error *cause)
{
	return error_suggest(
		error_add_line(
			cause,
			"its probes would land in the wrong places; name the running build's file"),
		REMEDY(ONLY_DEFINE, NULL));
}

static struct dwfind_error *check_absent_module(const struct image *image)
{
	struct utsname system;
	const char *magic = image_module_info(image, "vermagic="); /* RELEASE FLAGS... */
	size_t length = magic ? strcspn(magic, " ") : 0;
	if (magic && uname(&system) == 0 &&
	    (strlen(system.release) != length || !starts_with(magic, system.release)))
		return refuse_other_build(
			error_new(DWFIND_ERROR_REFUSED, "%s is for Linux %.*s, but %s is running",
				  image_path(image), (int)length, magic, system.release));
	context_warn(image_context(image),
		     "no loaded module %s shows a build ID to check %s against; its probes take "
		     "effect in whichever build is loaded",
		     image_module_name(image), image_path(image));
	return NULL;
}

static struct dwfind_error *check_build_id(const struct image *image)
{
	bool is_module = image_kind(image) == IMAGE_MODULE;
	AUTO_ARENA struct arena arena = {0};
	struct bytes own = image_build_id(image);
	struct bytes running;
	TRY(running_build_id(&arena, is_module ? image_module_name(image) : NULL, &running));
	if (running.size == 0 && is_module)
		return check_absent_module(image);
	if (running.size == 0)
		context_warn(image_context(image),
			     "/sys/kernel/notes shows no build ID, so %s may be of another build",
			     image_path(image));
	if (running.size == 0 || bytes_equal(own, running))
		return NULL;

	const char *own_text = own.size ? bytes_in_hex(&arena, own) : "none";
	const char *running_text = bytes_in_hex(&arena, running);
	TRY_ALLOC(own_text && running_text);
	return refuse_other_build(error_new(
		DWFIND_ERROR_REFUSED, "%s is not the running %s: its build ID is %s, not %s",
		image_path(image), is_module ? "module" : "kernel", own_text, running_text));
}

struct dwfind_error *require_running_build(const struct dwfind_target *target)
{
	const struct image *image = target_image(target, 0);
	const char *sysroot = target_context(target)->sysroot;
	if (image_kind(image) == IMAGE_PROGRAM && sysroot)
		return error_suggest(error_new(DWFIND_ERROR_REFUSED,
					       "under a sysroot, a uprobe names a file of the "
					       "machine that %s is from",
					       sysroot),
				     REMEDY(ONLY_DEFINE, NULL));
	/* The running kernel's file was chosen by its build ID, or is its own list of symbols. */
	if (image_kind(image) == IMAGE_PROGRAM || image_is_stand_in(image) ||
	    (image_kind(image) == IMAGE_KERNEL && target_origin(target) == TARGET_RUNNING_KERNEL))
		return NULL;
	return check_build_id(image);
}
