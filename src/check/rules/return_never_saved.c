/* CFI that leaves the return address in a register which a call overwrites. */
#include "address/unsaved_return.h"
#include "check/rule.h"

#include <inttypes.h>

static struct dwfind_error *inspect_fde(struct inspection *inspection, const struct cfi_fde *fde)
{
	/* What has no symbol is a linker's stub, which keeps no calling convention. */
	const struct symbol *symbol = symbol_holding(inspection->symbols, fde->low);
	const struct cfi_fde *in_force;
	TRY(cfi_fde_at(inspection->image, fde->low, &in_force));
	if (!symbol || symbol->kind == SYMBOL_LABEL || in_force != fde)
		return NULL;

	bool found = false;
	uint64_t call = 0;
	TRY(context_tolerate(image_context(inspection->image),
			     find_unsaved_call(inspection->image, fde, &found, &call)));
	if (!found)
		return NULL;
	struct subject subject = {.function = symbol->name, .address = call, .has_address = true};
	return report_finding(inspection, subject,
			      "it makes a call at +0x%" PRIx64
			      ", but its CFI leaves the return address in the link register",
			      call - symbol->address);
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	const struct arch *arch = image_arch(inspection->image);
	if (!arch || arch->link_register == NO_REGISTER)
		return NULL;
	for (enum cfi_section section = CFI_EH_FRAME; section <= CFI_DEBUG_FRAME; section++) {
		struct cfi_fde_span fdes;
		TRY(cfi_fdes(inspection->image, section, &fdes));
		VECTOR_FOREACH(fde, &fdes)
			TRY(inspect_fde(inspection, fde));
	}
	return NULL;
}

const struct rule return_never_saved_rule = {
	.shown.code = "return-never-saved",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary =
		"a function that makes calls, but whose CFI never saves the return address",
	.shown.cost =
		"An unwinder takes the function for its own caller, and may repeat it without "
		"end.",
	.inspect_image = inspect_image,
};
