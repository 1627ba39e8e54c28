#include "address/unsaved_return.h"

#include "target/code.h"
#include "target/symbols.h"

struct save_search {
	const struct image *image;
	bool is_saved;
};

bool return_is_in_link_register(const struct image *image, const struct cfi_row *row)
{
	const struct arch *arch = image_arch(image);
	enum cfi_rule_kind kind = cfi_stated_rule(row, row->return_register).kind;
	return arch && arch->link_register == row->return_register &&
	       (kind == CFI_UNSPECIFIED || kind == CFI_SAME_VALUE);
}

static bool is_still_unsaved(void *data, const struct cfi_row *row)
{
	struct save_search *search = data;
	search->is_saved = row->is_signal_frame || !return_is_in_link_register(search->image, row);
	return !search->is_saved;
}

/* Gives NULL for a machine whose code cannot be decoded. */
static struct dwfind_error *decoder_at(struct call_finder *finder, uint64_t address,
				       struct decoder **decoder)
{
	const struct image *image = finder->image;
	const struct symbols *symbols;
	TRY(image_symbols(finder->image, &symbols));
	bool is_thumb = symbols_is_thumb(symbols, address);
	struct decoder **kept = is_thumb ? &finder->thumb_decoder : &finder->decoder;
	AUTO_ERROR struct dwfind_error *error =
		*kept ? NULL
		      : decoder_open(image_arch(image), image_is_big_endian(image), is_thumb, kept);
	*decoder = error ? NULL : *kept;
	return error && dwfind_error_code(error) != DWFIND_ERROR_REFUSED ? TAKE(error) : NULL;
}

/* Constants among the code may look like a call, but seldom like one that leads to code. */
static bool is_real_call(const struct image *image, const struct instruction *instruction)
{
	return instruction->flow == FLOW_CALL &&
	       (!instruction->has_target || image_is_code(image, instruction->target));
}

struct dwfind_error *find_unsaved_call(struct call_finder *finder, const struct cfi_fde *fde,
				       bool *found, uint64_t *call)
{
	struct save_search search = {.image = finder->image};
	struct decoder *decoder;
	*found = false;
	TRY(cfi_walk_rows(fde, is_still_unsaved, &search));
	if (search.is_saved)
		return NULL;
	TRY(decoder_at(finder, fde->low, &decoder));
	for (uint64_t address = fde->low; decoder && address < fde->high;) {
		struct instruction instruction =
			image_instruction_at(finder->image, decoder, address);
		*found = is_real_call(finder->image, &instruction);
		*call = address;
		if (*found || instruction.size == 0)
			break;
		address += instruction.size;
	}
	return NULL;
}

void call_finder_release(struct call_finder *finder)
{
	decoder_release(&finder->decoder);
	decoder_release(&finder->thumb_decoder);
}
