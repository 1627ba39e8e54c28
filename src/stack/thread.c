#include "stack/thread.h"

#include "target/addresses.h"

#include <gelf.h>

bool copy_start(struct bytes bytes, void *buffer, size_t size)
{
	bytes = bytes_part(bytes, 0, size);
	if (bytes.data)
		memcpy(buffer, bytes.data, size);
	return bytes.data != NULL;
}

static bool read_copy(void *data, uint64_t address, void *buffer, size_t size)
{
	const struct memory_copy *copy = data;
	return copy_start(bytes_part(copy->bytes, address - copy->address, size), buffer, size);
}

struct memory memory_of_copy(struct memory_copy *copy)
{
	return (struct memory){read_copy, copy};
}

/* A mapping starts at a page, which may lie before its segment does. */
static bool find_code_bias(struct image *image, const struct mapping *mapping, uint64_t *bias)
{
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(image_elf(image), i, &header); i++) {
		*bias = mapping->start - mapping->offset + header.p_offset - header.p_vaddr;
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X) &&
		    mapping->offset < header.p_offset + header.p_filesz &&
		    header.p_offset < mapping->offset + (mapping->end - mapping->start))
			return true;
	}
	return false;
}

/* The address may lie outside the mapping, in another segment of its file. */
static struct dwfind_error *point_by_mapping(struct modules *modules, const struct mapping *mapping,
					     uint64_t address, struct file_point *point)
{
	*point = (struct file_point){0};
	TRY(module_open(modules, mapping->module));
	struct image *image = mapping->module->image;
	uint64_t linked, bias;
	if (!image)
		return NULL;
	if (address < mapping->start || address >= mapping->end) {
		if (find_code_bias(image, mapping, &bias))
			*point = (struct file_point){image, address - bias, bias};
	} else if (address_from_file_offset(image, address - mapping->start + mapping->offset,
					    &linked)) {
		*point = (struct file_point){image, linked, address - linked};
	}
	return NULL;
}

struct dwfind_error *thread_code_at(struct modules *modules, const struct thread *thread,
				    uint64_t address, struct file_point *point)
{
	const struct mapping *mapping = space_find(thread->space, address);
	*point = (struct file_point){0};
	return mapping ? point_by_mapping(modules, mapping, address, point) : NULL;
}

static bool is_read_only(struct file_point point)
{
	GElf_Phdr header;
	for (int i = 0; point.image && gelf_getphdr(image_elf(point.image), i, &header); i++)
		if (header.p_type == PT_LOAD && point.address - header.p_vaddr < header.p_filesz)
			return !(header.p_flags & PF_W);
	return false;
}

/* A space may have only code, and a file's constants lie just before or after its own. */
static struct dwfind_error *constants_at(const struct process_reader *reader, uint64_t address,
					 struct bytes *bytes)
{
	const struct mapping *all = reader->thread->space->mappings.items;
	size_t count = reader->thread->space->mappings.count;
	size_t next = PARTITION_POINT(i, count, all[i].start <= address);
	for (size_t i = next - (next > 0); i <= next && i < count && !bytes->size; i++) {
		struct file_point point;
		TRY(point_by_mapping(reader->modules, &all[i], address, &point));
		if (is_read_only(point))
			*bytes = image_bytes_at(point.image, point.address);
	}
	return NULL;
}

static bool read_process(void *data, uint64_t address, void *buffer, size_t size)
{
	struct process_reader *reader = data;
	const struct memory *saved = &reader->thread->memory,
			    *later = &reader->thread->later_memory;
	if (saved->read(saved->data, address, buffer, size))
		return true;
	struct bytes constants = {0};
	reader->error = reader->error ?: constants_at(reader, address, &constants);
	if (copy_start(constants, buffer, size))
		return true;
	if (!later->read || !later->read(later->data, address, buffer, size))
		return false;
	reader->has_read_later = true;
	return true;
}

struct memory process_memory(struct process_reader *reader)
{
	return (struct memory){read_process, reader};
}
