/* The index of an image's FDEs. */
#include "dwarf/cfi/cfi_entries.h"

#include "dwarf/forms.h"
#include "target/debug_file.h"
#include "target/go_program.h"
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
	address += source->shift;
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
		/* Padding, and what BOLT joins, leave terminators before the end. */
		if (status > 0)
			next = offset + sizeof(uint32_t);
		if (next <= offset || next >= indexer->data.d_size)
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

/*
 * Without section headers, .eh_frame_hdr tells where .eh_frame starts. It ends with the last FDE
 * that the header lists: other data may follow with no terminator between.
 */
static void find_through_header(struct cfi_source *source)
{
	struct cfi_source header = *source;
	header.address = image_segment(source->image, PT_GNU_EH_FRAME).p_vaddr;
	header.bytes = image_bytes_at(source->image, header.address);
	struct cursor cursor = cursor_over(header.bytes, header.big_endian);
	uint8_t version = cursor_u8(&cursor);
	struct cfi_cie start = {.source = &header, .pointer_encoding = cursor_u8(&cursor)};
	uint8_t count_encoding = cursor_u8(&cursor);
	uint8_t table_encoding = cursor_u8(&cursor);
	source->address = cfi_read_address(&start, &cursor);
	if (header.address == 0 || version != 1 || cursor.failed)
		return;
	struct bytes rest = image_bytes_at(source->image, source->address);
	uint64_t last = 0;
	for (uint64_t left = read_encoded(&header, count_encoding, &cursor);
	     left > 0 && !cursor.failed; left--) {
		read_encoded(&header, table_encoding, &cursor); /* The start of its code. */
		uint64_t fde = header.address + read_encoded(&header, table_encoding, &cursor);
		if (fde - source->address < rest.size && fde - source->address > last)
			last = fde - source->address;
	}
	/* A header may have no list, and then a terminator must do. */
	struct cursor entries = cursor_over(bytes_from(rest, last), source->big_endian);
	uint8_t offset_size;
	for (bool goes_on = true; goes_on;) {
		struct cursor entry = cursor_contribution(&entries, &offset_size);
		if (cursor_left(&entry) > 0)
			source->bytes = (struct bytes){rest.data, (size_t)(entry.end - rest.data)};
		goes_on = cursor_left(&entry) > 0 && last == 0;
	}
}

static struct dwfind_error *find_eh_frame(struct indexer *indexer)
{
	struct cfi_source *source = &indexer->index->source;
	const struct section *frames = image_section_named(source->image, ".eh_frame");
	if (!frames) {
		find_through_header(source);
		return NULL;
	}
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
	if (error && dwfind_error_code(error) != DWFIND_ERROR_MISSING_FILE)
		return context_tolerate(image_context(source->image), TAKE(error));
	if (!error) {
		source->bytes = debug_section(file->elf, "frame");
		source->shift = file->shift;
	}
	return NULL;
}

static struct dwfind_error *list_go_functions(struct fde_index *index)
{
	struct cfi_source *source = &index->source;
	if (!image_is_go(source->image) || !image_arch(source->image))
		return NULL;
	struct cfi_fde_span written;
	TRY(cfi_fdes(source->image, CFI_DEBUG_FRAME, &written));
	if (written.count > 0)
		return NULL;
	TRY(context_tolerate(image_context(source->image),
			     image_go_tables(source->image, &source->go_tables)));
	if (!source->go_tables)
		return NULL;
	struct cfi_cie *cie;
	TRY_ALLOC(cie = ARENA_NEW(&index->arena, struct cfi_cie, 1));
	*cie = (struct cfi_cie){.source = source};
	VECTOR_FOREACH(function, &source->go_tables->functions) {
		struct cfi_fde fde = {function->entry, function->entry + function->size,
				      CFI_GO_TABLES, .cie = cie};
		if (go_function_is_described(function))
			TRY(VECTOR_PUSH(&index->fdes, fde));
	}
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
	if (section == CFI_GO_TABLES)
		return list_go_functions(index);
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

static struct dwfind_error *index_go_tables(struct image *image, void **value)
{
	return create_index(image, CFI_GO_TABLES, value);
}

const char *cfi_section_name(enum cfi_section section)
{
	static const char *const names[] = {
		[CFI_EH_FRAME] = ".eh_frame",
		[CFI_DEBUG_FRAME] = ".debug_frame",
		[CFI_GO_TABLES] = ".gopclntab",
	};
	return names[section];
}

struct dwfind_error *cfi_fdes(struct image *image, enum cfi_section section,
			      struct cfi_fde_span *fdes)
{
	static const struct image_extra indexes[] = {
		[CFI_EH_FRAME] = {index_eh_frame, destroy_index},
		[CFI_DEBUG_FRAME] = {index_debug_frame, destroy_index},
		[CFI_GO_TABLES] = {index_go_tables, destroy_index},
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
	for (enum cfi_section section = CFI_EH_FRAME; section < CFI_SECTIONS && !*fde; section++) {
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
