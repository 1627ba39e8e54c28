/* The index of an image's FDEs. */
#include "dwarf/cfi/cfi_entries.h"

#include "target/debug_file.h"
#include "target/relocations.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

enum {
	POINTER_FORMAT = 0x0f, /* The part of DW_EH_PE_* that gives size and sign. */
};

struct fde_index {
	struct cfi_source source;
	VECTOR(struct cfi_fde) fdes;
	struct arena arena;
};

/* What is needed only while a section is indexed. */
struct indexer {
	struct fde_index *index;
	enum cfi_section section;
	const unsigned char *elf_ident;
	Elf_Data data;
	struct map cies;	/* By offset. */
	struct map relocations; /* In a module: struct relocated_start, by offset. */
	struct arena scratch;
};

struct relocated_start {
	uint64_t target;
	bool adds_stored_value; /* SHT_REL keeps the addend in the field. */
};

static void indexer_release(struct indexer *indexer)
{
	map_release(&indexer->cies);
	map_release(&indexer->relocations);
	arena_release(&indexer->scratch);
}

static uint64_t read_encoded(const struct cfi_source *source, uint8_t encoding,
			     struct cursor *cursor)
{
	switch (encoding & POINTER_FORMAT) {
	case DW_EH_PE_absptr:
	case DW_EH_PE_signed:
		return cursor_uint(cursor, source->address_size);
	case DW_EH_PE_uleb128:
		return cursor_uleb(cursor);
	case DW_EH_PE_sleb128:
		return (uint64_t)cursor_sleb(cursor);
	case DW_EH_PE_udata2:
		return cursor_u16(cursor);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)cursor_u16(cursor);
	case DW_EH_PE_udata4:
		return cursor_u32(cursor);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cursor_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(cursor);
	default:
		cursor_fail(cursor);
		return 0;
	}
}

uint64_t cfi_read_address(const struct cfi_cie *cie, struct cursor *cursor)
{
	const struct cfi_source *source = cie->source;
	uint64_t place = source->address + (uint64_t)(cursor->at - source->bytes.data);
	uint64_t address = read_encoded(source, cie->pointer_encoding, cursor);
	unsigned base = cie->pointer_encoding & ~POINTER_FORMAT;
	if (base == DW_EH_PE_pcrel)
		address += place;
	else if (base != DW_EH_PE_absptr)
		cursor_fail(cursor);
	return source->address_size == sizeof(uint32_t) ? (uint32_t)address : address;
}

static bool read_augmentation(const Dwarf_CIE *entry, struct cfi_cie *cie)
{
	struct bytes bytes = {entry->augmentation_data, entry->augmentation_data_size};
	cie->has_fde_augmentation = entry->augmentation[0] == 'z';
	if (!cie->has_fde_augmentation)
		bytes = (struct bytes){0};
	struct cursor data = cursor_over(bytes, cie->source->big_endian);
	for (const char *letter = entry->augmentation + cie->has_fde_augmentation; *letter;
	     letter++) {
		if (*letter == 'R')
			cie->pointer_encoding = cursor_u8(&data);
		else if (*letter == 'L') /* How FDEs point to their exception tables. */
			cursor_u8(&data);
		else if (*letter == 'P') /* The personality routine. */
			read_encoded(cie->source, cursor_u8(&data), &data);
		else if (*letter == 'S')
			cie->is_signal_frame = true;
		else if (*letter != 'B' && *letter != 'G') /* arm64's B key, and tagged stacks. */
			return false;
	}
	return !data.failed;
}

static int next_entry(struct indexer *indexer, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *entry)
{
	if (offset >= indexer->data.d_size)
		return 1;
	return dwarf_next_cfi(indexer->elf_ident, &indexer->data, indexer->section == CFI_EH_FRAME,
			      offset, next, entry);
}

/* Gives NULL for a damaged CIE. */
static struct dwfind_error *cie_at(struct indexer *indexer, Dwarf_Off offset,
				   const struct cfi_cie **found)
{
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;
	*found = map_get(&indexer->cies, offset);
	if (*found || next_entry(indexer, offset, &next, &entry) != 0 || !dwarf_cfi_cie_p(&entry))
		return NULL;

	const uint8_t *start = entry.cie.initial_instructions;
	const uint8_t *end = entry.cie.initial_instructions_end;
	struct cfi_cie cie = {
		.source = &indexer->index->source,
		.instructions = {start, (size_t)(end - start)},
		.code_factor = entry.cie.code_alignment_factor,
		.data_factor = entry.cie.data_alignment_factor,
		.return_register = (uint16_t)entry.cie.return_address_register,
	};
	if (start > end || entry.cie.return_address_register > UINT16_MAX ||
	    !read_augmentation(&entry.cie, &cie))
		return NULL;
	struct cfi_cie *kept;
	TRY_ALLOC(kept = arena_copy(&indexer->index->arena, &cie, 1, sizeof(cie)));
	*found = kept;
	return map_put(&indexer->cies, offset, kept);
}

static uint64_t read_start(const struct indexer *indexer, const struct cfi_cie *cie,
			   struct cursor *cursor)
{
	const struct relocated_start *relocation =
		map_get(&indexer->relocations, (uint64_t)(cursor->at - cie->source->bytes.data));
	if (!relocation)
		return cfi_read_address(cie, cursor);
	uint64_t stored = read_encoded(cie->source, cie->pointer_encoding, cursor);
	return relocation->target + (relocation->adds_stored_value ? stored : 0);
}

static struct dwfind_error *add_fde(struct indexer *indexer, const Dwarf_FDE *entry, bool *is_sound)
{
	const struct cfi_source *source = &indexer->index->source;
	struct cfi_fde fde = {.section = indexer->section};
	TRY(cie_at(indexer, entry->CIE_pointer, &fde.cie));
	*is_sound = fde.cie && entry->start <= entry->end;
	if (!*is_sound)
		return NULL;

	struct bytes bytes = {entry->start, (size_t)(entry->end - entry->start)};
	struct cursor cursor = cursor_over(bytes, source->big_endian);
	fde.low = read_start(indexer, fde.cie, &cursor);
	fde.high = fde.low + read_encoded(source, fde.cie->pointer_encoding, &cursor);
	if (fde.cie->has_fde_augmentation)
		cursor_take(&cursor, cursor_uleb(&cursor));
	fde.instructions = cursor_rest(&cursor);
	*is_sound = !cursor.failed;

	/* The FDE of a signal trampoline starts a byte early, so either end may be the one in code.
	 */
	bool is_live = image_is_code(source->image, fde.low) ||
		       (fde.cie->is_signal_frame && image_is_code(source->image, fde.high - 1));
	if (cursor.failed || fde.high <= fde.low || !is_live)
		return NULL;
	return VECTOR_PUSH(&indexer->index->fdes, fde);
}

static int compare_fdes(const void *left, const void *right)
{
	const struct cfi_fde *a = left, *b = right;
	if (a->low != b->low)
		return ORDER(a->low, b->low);
	if (a->high != b->high)
		return ORDER(a->high, b->high);
	return ORDER(b->instructions.data, a->instructions.data);
}

static struct dwfind_error *read_entries(struct indexer *indexer)
{
	bool is_damaged = false;
	for (Dwarf_Off offset = 0, next = 0;; offset = next) {
		Dwarf_CFI_Entry entry;
		int status = next_entry(indexer, offset, &next, &entry);
		bool is_sound = status >= 0;
		if (status == 0 && !dwarf_cfi_cie_p(&entry))
			TRY(add_fde(indexer, &entry.fde, &is_sound));
		is_damaged |= !is_sound;
		if (status > 0 || next <= offset)
			break;
	}
	struct image *image = indexer->index->source.image;
	if (is_damaged)
		context_warn(image_context(image), "%s: %s is damaged, so some code lacks its CFI",
			     image_path(image), cfi_section_name(indexer->section));
	VECTOR_SORT(&indexer->index->fdes, compare_fdes);
	return NULL;
}

/* libdwfl leaves relative relocations undone. Whatever its type, each names its target. */
static struct dwfind_error *read_relocations(struct indexer *indexer,
					     struct relocation_table *table)
{
	for (struct relocation relocation; next_relocation(table, &relocation);) {
		if (!relocation.symbol_section)
			continue;
		struct relocated_start *start;
		TRY_ALLOC(start = ARENA_NEW(&indexer->scratch, struct relocated_start, 1));
		*start = (struct relocated_start){relocation_target(&relocation),
						  !table->has_addends};
		TRY(map_put(&indexer->relocations, relocation.offset, start));
	}
	return NULL;
}

static struct dwfind_error *find_eh_frame(struct indexer *indexer)
{
	struct cfi_source *source = &indexer->index->source;
	const struct section *frames = image_section_named(source->image, ".eh_frame");
	if (!frames)
		return NULL;
	source->address = frames->address;
	source->bytes = image_bytes_at(source->image, frames->address);
	if (image_kind(source->image) != IMAGE_MODULE)
		return NULL;

	for (struct relocation_table table = {0}; next_relocation_table(source->image, &table);)
		if (strcmp(table.patched->name, frames->name) == 0)
			return read_relocations(indexer, &table);
	return NULL;
}

static struct dwfind_error *find_debug_frame(struct cfi_source *source)
{
	const struct debug_file *file;
	AUTO_ERROR struct dwfind_error *error =
		image_debug_file(source->image, DEBUG_FRAMES, &file);
	if (!error)
		source->bytes = debug_section(file->elf, "frame");
	else if (dwfind_error_code(error) != DWFIND_ERROR_MISSING_FILE)
		return context_tolerate(image_context(source->image), TAKE(error));
	return NULL;
}

static struct dwfind_error *fill_index(struct image *image, enum cfi_section section,
				       struct fde_index *index)
{
	const GElf_Ehdr *header = image_header(image);
	index->source = (struct cfi_source){
		.image = image,
		.machine = header->e_machine,
		.address_size = image_address_size(image),
		.big_endian = image_is_big_endian(image),
	};
	CLEANUP(indexer_release)
	struct indexer indexer = {.index = index, .section = section, .elf_ident = header->e_ident};
	TRY(section == CFI_EH_FRAME ? find_eh_frame(&indexer) : find_debug_frame(&index->source));
	indexer.data.d_buf = (void *)index->source.bytes.data;
	indexer.data.d_size = index->source.bytes.size;
	return read_entries(&indexer);
}

static void destroy_index(void *value)
{
	struct fde_index *index = value;
	vector_release(&index->fdes);
	arena_release(&index->arena);
	free(index);
}

static struct dwfind_error *create_index(struct image *image, enum cfi_section section,
					 void **value)
{
	struct fde_index *index;
	TRY_ALLOC(index = calloc(1, sizeof(*index)));
	struct dwfind_error *error = fill_index(image, section, index);
	if (error)
		destroy_index(index);
	else
		*value = index;
	return error;
}

static struct dwfind_error *index_eh_frame(struct image *image, void **value)
{
	return create_index(image, CFI_EH_FRAME, value);
}

static struct dwfind_error *index_debug_frame(struct image *image, void **value)
{
	return create_index(image, CFI_DEBUG_FRAME, value);
}

const char *cfi_section_name(enum cfi_section section)
{
	return section == CFI_EH_FRAME ? ".eh_frame" : ".debug_frame";
}

struct dwfind_error *cfi_fdes(struct image *image, enum cfi_section section,
			      struct cfi_fde_span *fdes)
{
	static const struct image_extra indexes[] = {
		[CFI_EH_FRAME] = {index_eh_frame, destroy_index},
		[CFI_DEBUG_FRAME] = {index_debug_frame, destroy_index},
	};
	void *value;
	TRY(image_extra(image, &indexes[section], &value));
	const struct fde_index *index = value;
	*fdes = (struct cfi_fde_span){index->fdes.items, index->fdes.count};
	return NULL;
}

struct dwfind_error *cfi_fde_within(struct image *image, struct range code,
				    const struct cfi_fde **fde)
{
	*fde = NULL;
	for (enum cfi_section section = CFI_EH_FRAME; section <= CFI_DEBUG_FRAME && !*fde;
	     section++) {
		struct cfi_fde_span fdes;
		TRY(cfi_fdes(image, section, &fdes));
		size_t after = PARTITION_POINT(i, fdes.count, fdes.items[i].low < code.high);
		if (after > 0 && code.low < fdes.items[after - 1].high)
			*fde = &fdes.items[after - 1];
	}
	return NULL;
}

struct dwfind_error *cfi_fde_at(struct image *image, uint64_t address, const struct cfi_fde **fde)
{
	return cfi_fde_within(image, (struct range){address, address + 1}, fde);
}
