#include "stack/mappings.h"

#include "arch/frames.h"

struct dwfind_error *space_map(struct address_space *space, struct mapping mapping)
{
	struct mapping pieces[3];
	size_t piece_count = 0;
	if (mapping.start >= mapping.end)
		return NULL;
	TRY(VECTOR_RESERVE(&space->mappings, COUNT_OF(pieces)));

	struct mapping *items = space->mappings.items;
	size_t count = space->mappings.count;
	size_t first = PARTITION_POINT(i, count, items[i].end <= mapping.start);
	size_t past = PARTITION_POINT(i, count, items[i].start < mapping.end);

	if (first < past && items[first].start < mapping.start) {
		pieces[piece_count] = items[first];
		pieces[piece_count++].end = mapping.start;
	}
	if (mapping.module)
		pieces[piece_count++] = mapping;
	if (first < past && items[past - 1].end > mapping.end) {
		struct mapping tail = items[past - 1];
		tail.offset += mapping.end - tail.start;
		tail.start = mapping.end;
		pieces[piece_count++] = tail;
	}
	memmove(items + first + piece_count, items + past, (count - past) * sizeof(*items));
	memcpy(items + first, pieces, piece_count * sizeof(*items));
	space->mappings.count = count - (past - first) + piece_count;
	return NULL;
}

struct dwfind_error *space_copy(struct address_space *to, const struct address_space *from)
{
	to->mappings.count = 0;
	VECTOR_FOREACH(mapping, &from->mappings)
		TRY(VECTOR_PUSH(&to->mappings, *mapping));
	return NULL;
}

void space_release(struct address_space *space)
{
	vector_release(&space->mappings);
}

const struct mapping *space_find(const struct address_space *space, uint64_t address)
{
	const struct mapping *items = space->mappings.items;
	size_t index = PARTITION_POINT(i, space->mappings.count, items[i].end <= address);
	return index < space->mappings.count && items[index].start <= address ? &items[index]
									      : NULL;
}

static struct dwfind_error *mapping_arch(struct modules *modules, const struct mapping *mapping,
					 const struct arch **arch)
{
	TRY(module_open(modules, mapping->module));
	*arch = mapping->module->image ? image_arch(mapping->module->image) : NULL;
	return NULL;
}

struct dwfind_error *space_arch(struct modules *modules, const struct address_space *space,
				uint64_t address, const struct arch **arch)
{
	*arch = NULL;
	const struct mapping *mapping = space_find(space, address);
	if (mapping)
		TRY(mapping_arch(modules, mapping, arch));
	for (size_t i = 0; !*arch && i < space->mappings.count; i++)
		TRY(mapping_arch(modules, &space->mappings.items[i], arch));
	return NULL;
}

static uint64_t low_bits(uint64_t value, unsigned count)
{
	return value & ((UINT64_C(1) << count) - 1);
}

/* A recording does not say how wide addresses are, but only the right width leads to code. */
uint64_t space_plain_address(const struct address_space *space, const struct arch *arch,
			     uint64_t address)
{
	struct register_list widths = arch->frames->address_widths;
	address &= ~(uint64_t)(arch->instruction_alignment - 1);
	if (!widths.count || space_find(space, address))
		return address;
	for (size_t i = 0; i < widths.count; i++)
		if (space_find(space, low_bits(address, widths.items[i])))
			return low_bits(address, widths.items[i]);
	return low_bits(address, widths.items[0]);
}
