/*
 * Values that are worked out once for an image. Each has a lock of its own, so that one `create`
 * may wait for threads that ask for other values. A value that exists is read with no lock.
 */
#include "base/parallel.h"
#include "target/image_private.h"

struct extra_slot {
	const struct image_extra *kind;
	struct extra_slot *next;
	struct extra_slot *created_before;
	pthread_mutex_t lock;
	atomic_bool is_created;
	void *value;
	struct dwfind_error *error;
};

static struct extra_slot *find_slot(struct image *image, const struct image_extra *kind)
{
	struct extra_slot *slot = atomic_load(&image->extras);
	while (slot && slot->kind != kind)
		slot = slot->next;
	return slot;
}

static struct extra_slot *add_slot(struct image *image, const struct image_extra *kind)
{
	HOLD_LOCK(&image->extras_lock);
	struct extra_slot *slot = find_slot(image, kind);
	if (slot || !(slot = malloc(sizeof(*slot))))
		return slot;
	*slot = (struct extra_slot){.kind = kind,
				    .next = atomic_load(&image->extras),
				    .lock = PTHREAD_MUTEX_INITIALIZER};
	atomic_store(&image->extras, slot);
	return slot;
}

static void mark_created(struct image *image, struct extra_slot *slot)
{
	HOLD_LOCK(&image->extras_lock);
	slot->created_before = image->newest_extra;
	image->newest_extra = slot;
	atomic_store(&slot->is_created, true);
}

static void create_once(struct image *image, struct extra_slot *slot)
{
	HOLD_LOCK(&slot->lock);
	if (atomic_load(&slot->is_created))
		return;
	slot->error = slot->kind->create(image, &slot->value);
	mark_created(image, slot);
}

struct dwfind_error *image_extra(struct image *image, const struct image_extra *kind, void **value)
{
	struct extra_slot *slot = find_slot(image, kind) ?: add_slot(image, kind);
	TRY_ALLOC(slot);
	if (!atomic_load(&slot->is_created))
		create_once(image, slot);
	if (slot->error)
		return error_copy(slot->error);
	*value = slot->value;
	return NULL;
}

void image_destroy_extras(struct image *image)
{
	for (struct extra_slot *slot = image->newest_extra; slot; slot = slot->created_before) {
		if (!slot->error && slot->kind->destroy)
			slot->kind->destroy(slot->value);
	}
	for (struct extra_slot *slot = atomic_load(&image->extras), *next; slot; slot = next) {
		next = slot->next;
		dwfind_error_free(slot->error);
		pthread_mutex_destroy(&slot->lock);
		free(slot);
	}
}
