#include "code/links.h"

#include "arch/frames.h"
#include "base/text.h"
#include "target/relocations.h"

struct link {
	uint64_t place;
	uint64_t value;	    /* The symbol's address plus the addend. */
	const char *import; /* NULL for a symbol that the image defines. */
	bool has_addend;
};

struct code_links {
	const struct image *image;
	/* Both are by place. */
	VECTOR(struct link) in_code;
	VECTOR(struct link) plt_slots;
};

static int by_place(const void *left, const void *right)
{
	return ORDER(((const struct link *)left)->place, ((const struct link *)right)->place);
}

static struct dwfind_error *read_table(struct relocation_table *table, struct code_links *links)
{
	for (struct relocation relocation; next_relocation(table, &relocation);) {
		bool is_defined = relocation.symbol.st_shndx != SHN_UNDEF;
		struct link link = {table->patched->header.sh_addr + relocation.offset,
				    .has_addend = table->has_addends};
		if (is_defined && relocation.symbol_section)
			link.value = relocation_target(&relocation);
		else
			link.import = relocation.symbol_name;
		if (relocation.type != 0)
			TRY(VECTOR_PUSH(&links->in_code, link));
	}
	return NULL;
}

static struct dwfind_error *read_slots(struct relocation_table *table, struct code_links *links)
{
	for (struct relocation slot; next_relocation(table, &slot);)
		if (*slot.symbol_name)
			TRY(VECTOR_PUSH(&links->plt_slots,
					(struct link){slot.offset, .import = slot.symbol_name}));
	return NULL;
}

static void destroy_links(void *value)
{
	struct code_links *links = value;
	vector_release(&links->in_code);
	vector_release(&links->plt_slots);
	free(links);
}

static struct dwfind_error *read_links(const struct image *image, struct code_links *links)
{
	links->image = image;
	for (struct relocation_table table = {0}; next_relocation_table(image, &table);) {
		if (image_kind(image) == IMAGE_MODULE &&
		    table.patched->header.sh_flags & SHF_EXECINSTR)
			TRY(read_table(&table, links));
		else if (image_kind(image) == IMAGE_PROGRAM && strcmp(table.name, ".rela.plt") == 0)
			TRY(read_slots(&table, links));
	}
	VECTOR_SORT(&links->in_code, by_place);
	VECTOR_SORT(&links->plt_slots, by_place);
	return NULL;
}

static struct dwfind_error *create_links(struct image *image, void **value)
{
	struct code_links *links = calloc(1, sizeof(*links));
	TRY_ALLOC(links);
	struct dwfind_error *error = read_links(image, links);
	if (error)
		destroy_links(links);
	else
		*value = links;
	return error;
}

struct dwfind_error *image_code_links(struct image *image, const struct code_links **links)
{
	static const struct image_extra kind = {create_links, destroy_links};
	void *value;
	TRY(image_extra(image, &kind, &value));
	*links = value;
	return NULL;
}

/* Stubs need not be in the order of their relocations, so go by the slot that one jumps through. */
static const char *stub_callee(const struct code_links *links, uint64_t address)
{
	const struct arch *arch = image_arch(links->image);
	const struct section *stubs = image_section_at(links->image, address);
	if (!arch || !arch->frames->plt_slot || !stubs || !starts_with(stubs->name, ".plt"))
		return NULL;
	uint64_t slot = arch->frames->plt_slot(image_bytes_at(links->image, stubs->address),
					       stubs->address, (size_t)(address - stubs->address));
	const struct link *slots = links->plt_slots.items;
	size_t at = PARTITION_POINT(i, links->plt_slots.count, slots[i].place < slot);
	return at < links->plt_slots.count && slots[at].place == slot ? slots[at].import : NULL;
}

const char *plt_callee(struct image *image, uint64_t address)
{
	const struct code_links *links;
	AUTO_ERROR struct dwfind_error *error = image_code_links(image, &links);
	return error ? NULL : stub_callee(links, address);
}

void code_links_apply(const struct code_links *links, struct instruction *instruction)
{
	if (instruction->has_target && links->plt_slots.count > 0)
		instruction->callee = stub_callee(links, instruction->target);
	const struct link *all = links->in_code.items;
	uint64_t start = instruction->address, end = start + instruction->size;
	size_t next = PARTITION_POINT(i, links->in_code.count, all[i].place < start);
	if (next == links->in_code.count || all[next].place >= end)
		return;
	const struct link *link = &all[next];
	if (!instruction->has_target) {
		instruction->awaits_relocation = true;
	} else if (link->import) {
		instruction->has_target = false;
		instruction->callee = link->import;
	} else if (!link->has_addend || instruction->target == start ||
		   instruction->target == end) {
		/* The field is a blank or holds the addend, and gains the distance from itself. */
		instruction->target += link->value - link->place;
	}
}
