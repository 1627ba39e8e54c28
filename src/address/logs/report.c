/*
 * The frames of a program's report, as places in its files. Only the sanitizers give build IDs, so
 * for the rest, each fact in the text is held against the file.
 */
#include "address/batch.h"
#include "address/boundary.h"
#include "address/logs/log_line.h"
#include "address/logs/report_files.h"
#include "address/names.h"
#include "base/notes.h"
#include "dwarf/cfi/cfi.h"
#include "target/addresses.h"

#include <dwfind/logs.h>
#include <inttypes.h>

struct dwfind_symbolizer {
	struct report_files files;
	struct map doubted;  /* The images that a frame did not fit, by their addresses. */
	bool follows_signal; /* The frame before was the code that a signal handler returns to. */
};

static struct dwfind_error *other_build(const struct image *image, const char *evidence)
{
	return error_new(DWFIND_ERROR_REFUSED, "%s is probably from another build: %s",
			 image_path(image), evidence);
}

static bool is_whole_pages_apart(uint64_t a, uint64_t b)
{
	return (a - b) % SMALLEST_PAGE == 0;
}

/* Of a symbol's versions, the report means the one that lies in its page as the address does. */
static struct dwfind_error *place_exported(const struct report_frame *frame,
					   struct query_place *place)
{
	AUTO_FREE char *name =
		strndup(frame->symbol.start, (size_t)(frame->symbol.end - frame->symbol.start));
	AUTO_VECTOR symbol_list found = {0};
	TRY_ALLOC(name);
	TRY(code_symbols_named(place->image, name, &found));
	VECTOR_FOREACH(symbol, &found) {
		place->address = (*symbol)->address + frame->offset;
		if (is_whole_pages_apart(place->address + (*symbol)->is_thumb, frame->address))
			return NULL;
	}
	return other_build(place->image, "it lacks a symbol of the report, or has it elsewhere");
}

static struct dwfind_error *place_backtrace(const struct report_frame *frame,
					    struct query_place *place)
{
	if (frame->symbol.start < frame->symbol.end)
		return place_exported(frame, place);
	if (!frame->has_offset && image_header(place->image)->e_type != ET_EXEC)
		return other_build(place->image, "the report's is not position-independent");
	place->address = frame->has_offset ? frame->offset : frame->address;
	if (image_header(place->image)->e_machine == EM_ARM)
		place->address &= ~UINT64_C(1);
	return NULL;
}

/* The kernel gives the mapping that holds the address, which is all the pages of one segment. */
static struct dwfind_error *place_fault(const struct report_frame *frame, struct query_place *place)
{
	uint64_t inside = frame->address - frame->mapping_start, by_offset;
	bool has_offset = frame->has_offset &&
			  address_from_file_offset(place->image, frame->offset, &by_offset);
	size_t matches = 0;
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(image_elf(place->image), i, &segment); i++) {
		uint64_t start = segment.p_vaddr & -(uint64_t)SMALLEST_PAGE;
		uint64_t end = (segment.p_vaddr + segment.p_memsz + SMALLEST_PAGE - 1) &
			       -(uint64_t)SMALLEST_PAGE;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    end - start == frame->mapping_size &&
		    (!has_offset || by_offset == start + inside)) {
			place->address = start + inside;
			matches++;
		}
	}
	return matches == 1 ? NULL
			    : other_build(place->image,
					  "its code is not the size of the report's mapping");
}

static struct dwfind_error *place_global(struct query_place *place)
{
	const struct symbols *symbols;
	TRY(image_symbols(place->image, &symbols));
	TRY(symbol_of_data(symbols, place->address, &place->symbol));
	if (place->symbol)
		return NULL;
	return error_new(DWFIND_ERROR_NOT_FOUND, "no symbol of %s names a variable at 0x%" PRIx64,
			 image_path(place->image), place->address);
}

static struct dwfind_error *is_signal_trampoline(const struct query_place *place, bool *result)
{
	struct cfi_row row;
	AUTO_ERROR struct dwfind_error *error = cfi_row_at(place->image, place->address, &row);
	*result = !error && row.fde && row.is_signal_frame;
	return take_if_fatal(&error);
}

static struct dwfind_error *require_instruction(const struct query_place *place,
						enum boundary *boundary)
{
	TRY(boundary_at(place->image, place->address, boundary));
	if (*boundary == BOUNDARY_NONE)
		return other_build(place->image,
				   "an address of the report is inside an instruction");
	return NULL;
}

/* backtrace() gives return addresses, but for a signal's two frames and where a context starts. */
static struct dwfind_error *judge_return(struct dwfind_symbolizer *symbolizer, bool follows_signal,
					 struct query_place *place, struct arena *arena,
					 const struct dwfind_note **notes)
{
	TRY(is_signal_trampoline(place, &symbolizer->follows_signal));
	if (symbolizer->follows_signal)
		return NULL;
	const struct symbols *symbols;
	enum boundary boundary;
	TRY(image_symbols(place->image, &symbols));
	TRY(require_instruction(place, &boundary));
	bool starts_function = symbols_starting_at(symbols, place->address).count > 0;
	if (follows_signal || (starts_function && boundary != BOUNDARY_AFTER_CALL))
		return NULL;
	place->is_return = boundary != BOUNDARY_AFTER_OTHER;
	if (place->is_return)
		return NULL;
	return note_prepend(
		notes, arena, "no-call-before",
		"no call returns here: a signal came here, or the file is from another build");
}

static struct dwfind_error *place_frame(struct dwfind_symbolizer *symbolizer,
					const struct report_frame *frame, struct query_place *place,
					struct arena *arena, const struct dwfind_note **notes)
{
	bool follows_signal = symbolizer->follows_signal;
	/* Some machines have the trampoline in the vDSO, which is no file. */
	symbolizer->follows_signal =
		memmem(frame->whole.start, (size_t)(frame->whole.end - frame->whole.start),
		       "sigreturn+", strlen("sigreturn+"));
	/* Where no mapping holds the address, older kernels name the next one. */
	if (frame->form == FORM_FAULT &&
	    frame->address - frame->mapping_start >= frame->mapping_size)
		return error_new(DWFIND_ERROR_NOT_FOUND,
				 "the program jumped to 0x%" PRIx64 ", which is not in that file; "
				 "only a core tells from where",
				 frame->address);
	TRY(report_files_find(&symbolizer->files, frame, &place->image));
	place->address = frame->offset;
	if (frame->form == FORM_GLOBAL)
		return place_global(place);
	if (frame->form == FORM_BACKTRACE)
		TRY(place_backtrace(frame, place));
	if (frame->form == FORM_FAULT)
		TRY(place_fault(frame, place));
	if (!image_is_code(place->image, place->address) &&
	    !image_is_code(place->image, place->address - 1))
		return error_new(DWFIND_ERROR_NOT_FOUND, "0x%" PRIx64 " is outside the code of %s",
				 place->address, image_path(place->image));
	if (frame->form == FORM_BACKTRACE)
		return judge_return(symbolizer, follows_signal, place, arena, notes);
	enum boundary boundary;
	return frame->form == FORM_FAULT ? require_instruction(place, &boundary) : NULL;
}

/* A frame may fit another build by chance. But a log may also span several builds. */
static struct dwfind_error *place_or_doubt(struct dwfind_symbolizer *symbolizer,
					   const struct report_frame *frame,
					   struct query_place *place, struct arena *arena,
					   const struct dwfind_note **notes)
{
	AUTO_ERROR struct dwfind_error *error = place_frame(symbolizer, frame, place, arena, notes);
	if (!place->image || frame->build_id.start)
		return TAKE(error);
	if (error && dwfind_error_code(error) == DWFIND_ERROR_REFUSED)
		TRY(map_put(&symbolizer->doubted, (uintptr_t)place->image, place->image));
	if (error || !map_get(&symbolizer->doubted, (uintptr_t)place->image))
		return TAKE(error);
	return note_prepend(notes, arena, "other-build",
			    "an earlier frame did not fit this file, so this may be wrong");
}

struct dwfind_error *dwfind_symbolizer_new(struct dwfind_context *context,
					   struct dwfind_symbolizer **symbolizer)
{
	TRY_ALLOC(*symbolizer = calloc(1, sizeof(**symbolizer)));
	(*symbolizer)->files.context = context;
	return NULL;
}

struct dwfind_error *dwfind_symbolizer_add_file(struct dwfind_symbolizer *symbolizer,
						const char *name)
{
	return report_files_add(&symbolizer->files, name);
}

struct dwfind_error *dwfind_symbolizer_read(struct dwfind_symbolizer *symbolizer, const char *given,
					    struct dwfind_addresses **addresses)
{
	AUTO_LOG_LINE struct log_line line = {0};
	AUTO_BATCH struct batch *batch = NULL;
	TRY(log_line_read(given, &line));
	TRY(batch_new_placed(symbolizer->files.context, &batch));
	LOG_LINE_FOREACH(record, &line) {
		for (struct report_frame frame = {0}; report_next_frame(record, &frame);) {
			struct dwfind_address answer;
			struct query_place place = {0};
			TRY(log_line_query(&line, frame.whole.start, frame.whole.end, batch->arenas,
					   &answer));
			struct dwfind_error *error = place_or_doubt(symbolizer, &frame, &place,
								    batch->arenas, &answer.notes);
			TRY(batch_add_placed(batch, answer, place, error));
		}
	}
	return batch_finish(&batch, addresses);
}

void dwfind_symbolizer_free(struct dwfind_symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	report_files_release(&symbolizer->files);
	map_release(&symbolizer->doubted);
	free(symbolizer);
}
