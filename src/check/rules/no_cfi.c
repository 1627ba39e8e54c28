#include "base/text.h"
#include "check/rule.h"
#include "dwarf/cfi.h"

/* These have unwind tables of another kind, and CFI only as an extra. */
static bool has_other_tables(const struct image *image)
{
	return image_section_named(image, ".ARM.exidx") ||
	       image_section_named(image, ".orc_unwind");
}

/* The toolchain's start files and the linker's stubs are in every program, and lack CFI. */
static bool is_from_toolchain(const char *name)
{
	static const char *const names[] = {
		"_start",
		"_init",
		"_fini",
		"call_weak_fn",
		"load_gp",
		"frame_dummy",
		"register_tm_clones",
		"deregister_tm_clones",
		"__do_global_dtors_aux",
	};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return starts_with(name, "__x86.get_pc_thunk.") || ends_with(name, "_veneer") ||
	       starts_with(name, "__pfx_") || starts_with(name, "__cfi_");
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
		TRY(cfi_fde_at(image, symbol->address, &fde));
		/* An FDE may start after the padding that tracers patch. */
		if (!fde)
			TRY(cfi_fde_at(image, symbol->address + symbol->size / 2, &fde));
		if (fde || is_from_toolchain(symbol->name))
			continue;
		struct subject subject = {
			.function = symbol->name, .address = symbol->address, .has_address = true};
		TRY(report_finding(inspection, subject, "no CFI covers its code"));
	}
	return NULL;
}

const struct rule no_cfi_rule = {
	.shown = {"no-cfi", DWFIND_SEVERITY_WARNING, "a function with no call frame information",
		  "A stack that passes through it ends there, or goes on by guessing."},
	.inspect_image = inspect_image,
};
