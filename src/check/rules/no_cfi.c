/* A function that no FDE covers. */
#include "check/rule.h"
#include "check/toolchain.h"
#include "dwarf/cfi/cfi.h"

/* These have unwind tables of another kind, and CFI only as an extra. */
static bool has_other_tables(const struct image *image)
{
	return image_section_named(image, ".ARM.exidx") ||
	       image_section_named(image, ".orc_unwind");
}

static struct dwfind_error *inspect_image(struct inspection *inspection)
{
	struct image *image = inspection->image;
	if (has_other_tables(image))
		return NULL;

	struct symbol_span symbols = symbols_in_code(inspection->symbols);
	const struct symbol *previous = NULL;
	VECTOR_FOREACH(symbol, &symbols) {
		if (symbol->kind != SYMBOL_FUNCTION || symbol->size == 0 ||
		    (previous && previous->address == symbol->address))
			continue;
		previous = symbol;
		/* A debug file has neither the code nor the .eh_frame that went with it. */
		if (image_bytes_at(image, symbol->address).size == 0)
			continue;
		const struct cfi_fde *fde;
		/* An FDE need not cover the function's padding or data. */
		TRY(cfi_fde_within(image,
				   (struct range){symbol->address, symbol->address + symbol->size},
				   &fde));
		if (fde || toolchain_symbol_lacks(symbol->name, LACKS_CFI))
			continue;
		struct subject subject = {
			.function = symbol->name, .address = symbol->address, .has_address = true};
		TRY(report_finding(inspection, subject, "no CFI covers its code"));
	}
	return NULL;
}

const struct rule no_cfi_rule = {
	.shown.code = "no-cfi",
	.shown.severity = DWFIND_SEVERITY_WARNING,
	.shown.summary = "a function with no call frame information",
	.shown.cost = "A stack that passes through it ends there, or goes on by guessing.",
	.inspect_image = inspect_image,
};
