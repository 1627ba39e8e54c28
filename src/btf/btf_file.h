/* An image's BTF: its own section, or what the running kernel shows of it. libbpf parses it. */
#ifndef BTF_BTF_FILE_H
#define BTF_BTF_FILE_H

#include "base/basis.h"
#include "target/image.h"

#include <bpf/btf.h>

/* It never changes, so threads may share it. */
struct btf_file {
	struct btf *btf;
	struct btf *base;   /* What a module's types build on; else NULL. */
	uint32_t first_own; /* The types before this one are the base's. */
	bool has_outline;   /* The base is .BTF.base, whose records have sizes and no members. */
	uint8_t address_size;
	struct basis basis;
	struct arena arena;
};

/* Read on first use and owned by the image. Gives NULL, and no failure, where there is none. */
MUST_USE struct dwfind_error *image_btf(struct image *image, const struct btf_file **file);

/* NULL for a number that is no type's. */
static inline const struct btf_type *btf_file_type(const struct btf_file *file, uint32_t id)
{
	return btf__type_by_id(file->btf, id);
}

/* NULL for an empty name, as for a damaged one. */
static inline const char *btf_file_name(const struct btf_file *file, uint32_t offset)
{
	const char *name = btf__name_by_offset(file->btf, offset);
	return name && *name ? name : NULL;
}

static inline uint32_t btf_file_end(const struct btf_file *file)
{
	return btf__type_cnt(file->btf);
}

#endif
