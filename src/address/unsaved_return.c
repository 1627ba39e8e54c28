#include "address/unsaved_return.h"

#include "code/reader.h"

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

/* Constants among the code may look like a call, but seldom like one that leads to code. */
static bool is_real_call(const struct image *image, const struct instruction *instruction)
{
	return instruction->flow == FLOW_CALL &&
	       (!instruction->has_target || image_is_code(image, instruction->target));
}

struct dwfind_error *find_unsaved_call(struct image *image, const struct cfi_fde *fde, bool *found,
				       uint64_t *call)
{
	struct save_search search = {.image = image};
	*found = false;
	TRY(cfi_walk_rows(fde, is_still_unsaved, &search));
	if (search.is_saved)
		return NULL;
	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error =
		code_reader_open(&reader, image, (struct range){fde->low, fde->high}, DECODE_FLOW);
	while (!error && !*found && code_reader_next(&reader)) {
		*found = is_real_call(image, &reader.instruction);
		*call = reader.instruction.address;
	}
	return take_if_fatal(&error);
}
