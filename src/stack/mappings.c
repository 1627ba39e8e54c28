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
	to->parent_pid = from->pid;
	VECTOR_FOREACH(mapping, &from->mappings)
		TRY(VECTOR_PUSH(&to->mappings, *mapping));
	return NULL;
}

void space_release(struct address_space *space)
{
	vector_release(&space->mappings);
	space->parent_pid = 0;
}

static void note_moved_code(struct modules *modules, const struct module *module)
{
	context_note(
		modules->context,
		"anonymous memory lies in place of the code of %s, and is read as a copy of it",
		module->path);
}

static struct dwfind_error *moved_from(struct modules *modules, const struct mapping *neighbour,
				       struct range anonymous, struct mapping *moved)
{
	struct module *module = neighbour->module;
	struct mapped_range code;
	TRY(module_open(modules, module));
	if (module->image && find_moved_code(module->image,
					     (struct mapped_range){neighbour->start, neighbour->end,
								   neighbour->offset},
					     anonymous, &code))
		*moved = (struct mapping){code.start, code.end, code.offset, module};
	return NULL;
}

struct dwfind_error *space_find_moved_code(struct modules *modules, struct address_space *space,
					   const struct address_space *files)
{
	AUTO_VECTOR VECTOR(struct mapping) found = {0};
	const struct mapping *items = files->mappings.items;
	VECTOR_FOREACH(mapping, &space->mappings) {
		if (mapping->module->kind != MODULE_ANONYMOUS)
			continue;
		struct range anonymous = {mapping->start, mapping->end};
		struct mapping moved = {0};
		size_t next =
			PARTITION_POINT(i, files->mappings.count, items[i].start < anonymous.high);
		if (next > 0)
			TRY(moved_from(modules, &items[next - 1], anonymous, &moved));
		if (!moved.module && next < files->mappings.count)
			TRY(moved_from(modules, &items[next], anonymous, &moved));
		if (moved.module)
			TRY(VECTOR_PUSH(&found, moved));
	}
	VECTOR_FOREACH(moved, &found) {
		note_moved_code(modules, moved->module);
		TRY(space_map(space, *moved));
	}
	return NULL;
}

struct dwfind_error *space_map_anonymous(struct modules *modules, struct address_space *space,
					 struct mapping mapping)
{
	const struct mapping *old =
		space_find(space, mapping.start + (mapping.end - mapping.start) / 2);
	if (!old || old->module->kind != MODULE_FILE ||
	    !is_copy_of_code((struct range){old->start, old->end},
			     (struct range){mapping.start, mapping.end}))
		return space_map(space, mapping);
	note_moved_code(modules, old->module);
	return NULL;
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
