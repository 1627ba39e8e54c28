#include "code/links.h"

#include "target/relocations.h"

struct link {
	uint64_t place;
	uint64_t value;	    /* The symbol's address plus the addend. */
	const char *import; /* NULL for a symbol that the image defines. */
	bool has_addend;
};

struct code_links {
	VECTOR(struct link) in_code; /* By place. */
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

static void destroy_links(void *value)
{
	struct code_links *links = value;
	vector_release(&links->in_code);
	free(links);
}

static struct dwfind_error *read_links(const struct image *image, struct code_links *links)
{
	if (image_kind(image) != IMAGE_MODULE)
		return NULL;
	for (struct relocation_table table = {0}; next_relocation_table(image, &table);)
		if (table.patched->header.sh_flags & SHF_EXECINSTR)
			TRY(read_table(&table, links));
	VECTOR_SORT(&links->in_code, by_place);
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

void code_links_apply(const struct code_links *links, struct instruction *instruction)
{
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
