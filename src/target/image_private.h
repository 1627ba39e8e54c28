/* What the files of this folder share about an image. */
#ifndef TARGET_IMAGE_PRIVATE_H
#define TARGET_IMAGE_PRIVATE_H

#include "base/range.h"
#include "target/elf_file.h"
#include "target/image.h"

#include <stdatomic.h>

struct placed_section {
	struct section section;
	struct bytes stored;
};

struct image {
	struct dwfind_context *context;
	struct elf_file *file;
	enum image_kind kind;
	const struct arch *arch;
	const char *path;
	const char *probe_path;
	const char *root;	/* Where its debug files and libraries are; see root.h. */
	const char *inner_path; /* What `root` calls it; NULL where it lies outside. */
	const char *debug_hint; /* One more place for its debug file, or NULL. */
	const char *module_name;
	const char *kernel_path;
	struct image *kernel;
	bool is_running; /* It was found as the running kernel, or as one of its loaded modules. */
	bool is_stand_in;
	/* Why there is no debuginfo, for an image that only stands in for a missing file. */
	struct dwfind_error *missing;
	VECTOR(struct placed_section) sections; /* By address, the empty ones last. */
	size_t filled_section_count;
	bool is_debug_only;
	bool is_loaded;
	uint64_t load_bias;
	struct range moved_code; /* What its process runs from a copy; see moved_code.h. */
	const char *mapping_key; /* By which its process knows the file. */
	struct arena arena;

	pthread_mutex_t extras_lock;
	_Atomic(struct extra_slot *) extras;
	struct extra_slot *newest_extra;
};

#define AUTO_IMAGE CLEANUP(image_release)

/* Takes `file` over, even on failure. The file's path is one that root_resolve() could give. */
MUST_USE struct dwfind_error *image_adopt(struct dwfind_context *context, const char *root,
					  struct elf_file *file, struct image **image);
MUST_USE struct dwfind_error *image_open_in(struct dwfind_context *context, const char *root,
					    const char *path, struct image **image);
/* `name` is a path as `root` sees it, or the bare name of a program or a library there. */
MUST_USE struct dwfind_error *image_open_in_root(struct dwfind_context *context, const char *root,
						 const char *name, struct image **image);
void image_release(struct image **image);
void image_destroy_extras(struct image *image);

/* The context's sysroot in the form that root.h takes. */
MUST_USE struct dwfind_error *context_root(const struct dwfind_context *context,
					   struct arena *arena, const char **root);

#endif
