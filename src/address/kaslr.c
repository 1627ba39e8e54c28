/* How far the running kernel lies from where it was linked. */
#include "target/running_kernel.h"
#include "target/target.h"

#include <dwfind/address.h>

static struct dwfind_error *require_running(const struct dwfind_target *target,
					    const struct image *image)
{
	if (target_origin(target) == TARGET_RUNNING_KERNEL && image_kind(image) == IMAGE_KERNEL)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	struct bytes running = {0};
	if (image_kind(image) == IMAGE_KERNEL)
		TRY(running_build_id(&arena, NULL, &running));
	if (running.size > 0 && bytes_equal(running, image_build_id(image)))
		return NULL;
	return error_new(DWFIND_ERROR_REFUSED,
			 "%s does not have the running kernel's build ID, so its offset cannot be "
			 "worked out\n"
			 "An oops gives it as \"Kernel Offset\".",
			 image_path(image));
}

struct dwfind_error *dwfind_running_kaslr_offset(struct dwfind_target *target, uint64_t *offset)
{
	struct image *image = target_image(target, 0);
	TRY(require_running(target, image));
	return running_kaslr_offset(image, offset);
}
