/* The one conversion between link addresses, file offsets and run-time addresses. */
#ifndef TARGET_ADDRESSES_H
#define TARGET_ADDRESSES_H

#include "target/target.h"

enum {
	SMALLEST_PAGE = 4096, /* Of any machine. Files are loaded at a multiple of it. */
};

/* Each is false where the value has no counterpart. All are safe on any thread. */
bool address_to_file_offset(const struct image *image, uint64_t address, uint64_t *file_offset);
bool address_from_file_offset(const struct image *image, uint64_t file_offset, uint64_t *address);

/* For an image whose first segment is mapped at `load_address`. */
bool address_from_load(const struct image *image, uint64_t load_address, uint64_t runtime,
		       uint64_t *address);

/* For the images of a process. */
bool address_to_runtime(const struct image *image, uint64_t address, uint64_t *runtime);
bool address_from_process(const struct dwfind_target *target, uint64_t runtime,
			  struct image **image, uint64_t *address);
/* Whether the process runs that code from a copy in anonymous memory. */
bool address_is_moved(const struct image *image, uint64_t address);

/* As binutils prints it: the address itself, or in a module the offset in its section. */
uint64_t address_for_display(const struct image *image, uint64_t address);

#endif
