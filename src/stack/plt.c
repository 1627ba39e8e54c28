#include "stack/plt.h"

#include "arch/frames.h"
#include "base/text.h"

#include <gelf.h>

static const char *symbol_name(Elf *elf, size_t table_index, size_t index)
{
	Elf_Scn *table = elf_getscn(elf, table_index);
	GElf_Shdr header;
	GElf_Sym symbol;
	if (!index || !gelf_getshdr(table, &header) ||
	    !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

/* Stubs need not be in the order of their relocations, so go by the slot that one jumps through. */
static const char *function_in_slot(Elf *elf, const struct section *relocations, uint64_t slot)
{
	GElf_Shdr header;
	GElf_Rela entry;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    header.sh_addr != relocations->address)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		for (int i = 0; gelf_getrela(data, i, &entry); i++)
			if (entry.r_offset == slot)
				return symbol_name(elf, header.sh_link, GELF_R_SYM(entry.r_info));
	}
	return NULL;
}

const char *plt_callee(const struct image *image, uint64_t address)
{
	const struct arch_frames *frames = image_arch(image)->frames;
	const struct section *stubs = image_section_at(image, address);
	if (!frames->plt_slot || !stubs || !starts_with(stubs->name, ".plt"))
		return NULL;
	const struct section *relocations = image_section_named(image, ".rela.plt");
	uint64_t slot = frames->plt_slot(image_bytes_at(image, stubs->address), stubs->address,
					 (size_t)(address - stubs->address));
	return slot && relocations ? function_in_slot(image_elf(image), relocations, slot) : NULL;
}
