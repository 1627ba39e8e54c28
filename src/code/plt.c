#include "code/plt.h"

#include "arch/frames.h"
#include "base/text.h"
#include "target/relocations.h"

/* Stubs need not be in the order of their relocations, so go by the slot that one jumps through. */
static const char *function_in_slot(const struct image *image, uint64_t slot)
{
	for (struct relocation_table table = {0}; next_relocation_table(image, &table);) {
		if (strcmp(table.name, ".rela.plt") != 0)
			continue;
		for (struct relocation entry; next_relocation(&table, &entry);)
			if (entry.offset == slot)
				return *entry.symbol_name ? entry.symbol_name : NULL;
	}
	return NULL;
}

const char *plt_callee(const struct image *image, uint64_t address)
{
	const struct arch_frames *frames = image_arch(image)->frames;
	const struct section *stubs = image_section_at(image, address);
	if (!frames->plt_slot || !stubs || !starts_with(stubs->name, ".plt"))
		return NULL;
	uint64_t slot = frames->plt_slot(image_bytes_at(image, stubs->address), stubs->address,
					 (size_t)(address - stubs->address));
	return slot ? function_in_slot(image, slot) : NULL;
}
