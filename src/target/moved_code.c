#include "target/moved_code.h"

#include "base/text.h"
#include "target/image_private.h"

#include <sys/param.h>

enum {
	HUGE_PAGE_SIZE = 2 << 20,
	LARGEST_PAGE_SIZE = 64 << 10,
};

bool is_anonymous_path(const char *path)
{
	return !*path || *path == '[' || starts_with(path, "//") || starts_with(path, "/memfd:") ||
	       starts_with(path, "/dev/zero") || starts_with(path, "/anon_hugepage");
}

static bool fits_in_pages(struct range code, struct range anonymous, uint64_t page_size)
{
	return anonymous.low < code.high && code.low < anonymous.high &&
	       anonymous.low >= (code.low & -page_size) &&
	       anonymous.high <= roundup(code.high, page_size);
}

static bool fits_in_huge_pages(struct range code, struct range anonymous)
{
	return (anonymous.low | anonymous.high) % HUGE_PAGE_SIZE == 0 &&
	       fits_in_pages(code, anonymous, HUGE_PAGE_SIZE);
}

static bool find_code_with_bias(const struct image *image, uint64_t bias, struct range anonymous,
				struct mapped_range *code)
{
	VECTOR_FOREACH(segment, &image->file->segments) {
		uint64_t start = bias + segment->p_vaddr;
		struct range loaded = {start, start + segment->p_filesz};
		if (!(segment->p_flags & PF_X) ||
		    !(fits_in_pages(loaded, anonymous, LARGEST_PAGE_SIZE) ||
		      fits_in_huge_pages(loaded, anonymous)))
			continue;
		code->start = MAX(anonymous.low, loaded.low);
		code->end = MIN(anonymous.high, loaded.high);
		code->offset = segment->p_offset + (code->start - start);
		return true;
	}
	return false;
}

/*
 * Segments may share a page of the file, so a mapping may fit several. Of the places that they give
 * the code, the true one leaves least of the anonymous memory over.
 */
bool find_moved_code(const struct image *image, struct mapped_range neighbour,
		     struct range anonymous, struct mapped_range *code)
{
	uint64_t neighbour_end = neighbour.offset + (neighbour.end - neighbour.start);
	*code = (struct mapped_range){0};
	VECTOR_FOREACH(segment, &image->file->segments) {
		uint64_t bias =
			neighbour.start - neighbour.offset - (segment->p_vaddr - segment->p_offset);
		struct mapped_range found;
		if (segment->p_offset < neighbour_end &&
		    neighbour.offset < segment->p_offset + segment->p_filesz &&
		    find_code_with_bias(image, bias, anonymous, &found) &&
		    found.end - found.start > code->end - code->start)
			*code = found;
	}
	return code->end > code->start;
}

bool is_copy_of_code(struct range replaced, struct range anonymous)
{
	return (anonymous.low == replaced.low && anonymous.high == replaced.high) ||
	       fits_in_huge_pages(replaced, anonymous);
}
