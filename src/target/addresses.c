#include "target/addresses.h"

#include "target/target_private.h"

/* The headers of a debug file do not say where things are in the file that it was taken from. */
static bool has_file_offsets(const struct image *image)
{
	return !image->is_debug_only;
}

bool address_to_file_offset(const struct image *image, uint64_t address, uint64_t *file_offset)
{
	if (!has_file_offsets(image))
		return false;
	if (image->kind == IMAGE_MODULE) {
		struct bytes bytes = image_bytes_at(image, address);
		if (bytes.size > 0)
			*file_offset = (uint64_t)(bytes.data - image->file->bytes.data);
		return bytes.size > 0;
	}
	VECTOR_FOREACH(segment, &image->file->segments) {
		if (address - segment->p_vaddr < segment->p_filesz) {
			*file_offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}

static bool module_address_from_file_offset(const struct image *image, uint64_t file_offset,
					    uint64_t *address)
{
	VECTOR_FOREACH(section, &image->file->sections) {
		const GElf_Shdr *header = &section->header;
		if ((header->sh_flags & SHF_ALLOC) &&
		    file_offset - header->sh_offset < section->stored.size) {
			*address = file_offset - header->sh_offset + header->sh_addr;
			return true;
		}
	}
	return false;
}

bool address_from_file_offset(const struct image *image, uint64_t file_offset, uint64_t *address)
{
	if (!has_file_offsets(image))
		return false;
	if (image->kind == IMAGE_MODULE)
		return module_address_from_file_offset(image, file_offset, address);
	VECTOR_FOREACH(segment, &image->file->segments) {
		if (file_offset - segment->p_offset < segment->p_filesz) {
			*address = file_offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool address_from_load(const struct image *image, uint64_t load_address, uint64_t runtime,
		       uint64_t *address)
{
	if (runtime < load_address)
		return false;
	uint64_t first = 0;
	if (image->file->segments.count > 0) {
		first = image->file->segments.items[0].p_vaddr & -(uint64_t)SMALLEST_PAGE;
	} else {
		const struct section *text = image_section_named(image, ".text");
		if (!text)
			return false;
		first = text->address;
	}
	*address = runtime - load_address + first;
	return true;
}

bool address_to_runtime(const struct image *image, uint64_t address, uint64_t *runtime)
{
	if (image->is_loaded)
		*runtime = address + image->load_bias;
	return image->is_loaded;
}

bool address_from_process(const struct dwfind_target *target, uint64_t runtime,
			  struct image **image, uint64_t *address)
{
	const struct image_mapping *mappings = target->mappings.items;
	size_t index = PARTITION_POINT(i, target->mappings.count, mappings[i].end <= runtime);
	if (index == target->mappings.count || runtime < mappings[index].start)
		return false;
	*image = mappings[index].image;
	*address = runtime - mappings[index].bias;
	return true;
}

bool address_is_moved(const struct image *image, uint64_t address)
{
	return range_holds(image->moved_code, address);
}

uint64_t address_for_display(const struct image *image, uint64_t address)
{
	if (image->kind != IMAGE_MODULE)
		return address;
	/* The end of a function may be the end of its section. */
	const struct section *section =
		image_section_at(image, address) ?: image_section_at(image, address - 1);
	return section ? address - section->address : address;
}
