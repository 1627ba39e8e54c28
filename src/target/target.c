#include "target/target_private.h"

struct dwfind_error *target_new(struct dwfind_context *context, enum target_origin origin,
				struct dwfind_target **target)
{
	TRY_ALLOC(*target = calloc(1, sizeof(**target)));
	(*target)->context = context;
	(*target)->origin = origin;
	return NULL;
}

/* Takes `image` over, even on failure. */
static struct dwfind_error *target_add(struct dwfind_target *target, struct image *image)
{
	struct dwfind_error *error = VECTOR_PUSH(&target->images, image);
	if (error)
		image_close(image);
	return error;
}

struct dwfind_error *target_of_image(struct image *image, enum target_origin origin,
				     struct dwfind_target **opened)
{
	AUTO_IMAGE struct image *owned = image;
	AUTO_TARGET struct dwfind_target *target = NULL;
	TRY(target_new(image->context, origin, &target));
	TRY(target_add(target, TAKE(owned)));
	*opened = TAKE(target);
	return NULL;
}

void dwfind_target_close(struct dwfind_target *target)
{
	if (!target)
		return;
	VECTOR_FOREACH(module, &target->modules)
		image_close(*module);
	VECTOR_FOREACH(image, &target->images)
		image_close(*image);
	vector_release(&target->modules);
	VECTOR_FOREACH(image, &target->unloaded)
		image_close(*image);
	vector_release(&target->unloaded);
	free(target->process.only);
	vector_release(&target->mappings);
	vector_release(&target->images);
	free(target);
}

void target_release(struct dwfind_target **target)
{
	dwfind_target_close(TAKE(*target));
}

enum target_origin target_origin(const struct dwfind_target *target)
{
	return target->origin;
}

struct dwfind_context *target_context(const struct dwfind_target *target)
{
	return target->context;
}

size_t target_image_count(const struct dwfind_target *target)
{
	return target->images.count;
}

struct image *target_image(const struct dwfind_target *target, size_t index)
{
	return target->images.items[index];
}
