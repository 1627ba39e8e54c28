/* What the files of this folder share about a target. */
#ifndef TARGET_TARGET_PRIVATE_H
#define TARGET_TARGET_PRIVATE_H

#include "target/image_private.h"
#include "target/target.h"

/* A range of a process's addresses that shows a part of an image's file. */
struct image_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t bias; /* What is added to a link address. */
	struct image *image;
	struct range moved_code;
};

typedef VECTOR(struct image *) image_list;
typedef VECTOR(struct image_mapping) image_mapping_list;

struct dwfind_target {
	struct dwfind_context *context;
	enum target_origin origin;
	image_list images;
	image_mapping_list mappings; /* By address. */
	image_list unloaded;	     /* Files that a process does not run, or no longer. */
	struct {
		pid_t pid;
		uint64_t start_time;
		char *only; /* NULL for all its files. */
	} process;
	VECTOR(struct image *) modules;
};

#define AUTO_TARGET CLEANUP(target_release)

MUST_USE struct dwfind_error *target_new(struct dwfind_context *context, enum target_origin origin,
					 struct dwfind_target **target);
/* Takes `image` over, even on failure. */
MUST_USE struct dwfind_error *target_of_image(struct image *image, enum target_origin origin,
					      struct dwfind_target **target);
void target_release(struct dwfind_target **target);

#endif
