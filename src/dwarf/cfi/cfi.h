/*
 * Call frame information: where the caller's registers are, at any address of an image.
 *
 * libdw splits the sections into entries, but their instructions are run here. Its own rows mix
 * wrong defaults into what the file says, and before 0.192 they lose return-address signing.
 */
#ifndef DWARF_CFI_CFI_H
#define DWARF_CFI_CFI_H

#include "base/range.h"
#include "target/image.h"

enum {
	MAX_CFI_RULES = 96, /* Registers with a rule in one row. */
};

enum cfi_section {
	CFI_EH_FRAME,
	CFI_DEBUG_FRAME,
	CFI_GO_TABLES, /* The frame sizes of a Go program that has no .debug_frame. */
	CFI_SECTIONS,
};

enum cfi_rule_kind {
	CFI_UNSPECIFIED, /* The file says nothing, so the calling convention decides. */
	CFI_UNDEFINED,
	CFI_SAME_VALUE,
	CFI_OFFSET,	    /* Saved at CFA + offset. */
	CFI_VAL_OFFSET,	    /* The value is CFA + offset. */
	CFI_REGISTER,	    /* The value is `source` + offset. Only the CFA has an offset. */
	CFI_EXPRESSION,	    /* Saved where the expression says. It starts from the CFA. */
	CFI_VAL_EXPRESSION, /* The value is the expression's. The CFA's starts from nothing. */
};

struct cfi_rule {
	enum cfi_rule_kind kind;
	uint16_t target; /* The DWARF number of the register that the rule recovers. */
	uint16_t source;
	int64_t offset;
	struct bytes expression; /* DW_OP_* in the image's byte order; the image owns them. */
};

/* A frame description entry: the CFI of one stretch of code, which is most often a function. */
struct cfi_fde {
	uint64_t low;
	uint64_t high;
	enum cfi_section section;
	const struct cfi_cie *cie;
	struct bytes instructions;
};

struct cfi_fde_span {
	const struct cfi_fde *items;
	size_t count;
};

/* The rules in force from `low` up to `high`. */
struct cfi_row {
	uint64_t low;
	uint64_t high;
	const struct cfi_fde
		*fde;	     /* NULL where no CFI covers the address; the rest is then void. */
	struct cfi_rule cfa; /* CFI_REGISTER, CFI_VAL_EXPRESSION, or else unspecified. */
	uint16_t return_register;
	bool is_signal_frame;
	bool is_return_signed; /* By arm64's pointer authentication. */
	size_t rule_count;
	struct cfi_rule rules[MAX_CFI_RULES]; /* By register, and none is unspecified. */
};

/*
 * All of these are safe on any thread. A section is indexed on first use, and the image owns the
 * index. A damaged entry is left out of it, with a warning.
 */

const char *cfi_section_name(enum cfi_section section);
/* The FDEs of live code in one section, by address. Empty where the section cannot be had. */
MUST_USE struct dwfind_error *cfi_fdes(struct image *image, enum cfi_section section,
				       struct cfi_fde_span *fdes);
/* An FDE that covers any of the code, or NULL. */
MUST_USE struct dwfind_error *cfi_fde_within(struct image *image, struct range code,
					     const struct cfi_fde **fde);
/* The FDE that covers `address`, or NULL. A section is read only if those before have none. */
MUST_USE struct dwfind_error *cfi_fde_at(struct image *image, uint64_t address,
					 const struct cfi_fde **fde);
/* Having no CFI is no failure: see `fde`. Fails with UNREADABLE for damaged instructions. */
MUST_USE struct dwfind_error *cfi_row_at(struct image *image, uint64_t address,
					 struct cfi_row *row);

/* Gives false to end the walk. */
typedef bool cfi_row_visitor(void *data, const struct cfi_row *row);
/* Visits the rows of an FDE in address order. None is empty, and they leave no gap. */
MUST_USE struct dwfind_error *cfi_walk_rows(const struct cfi_fde *fde, cfi_row_visitor *visit,
					    void *data);

/* What the file says about a register, which may be CFI_UNSPECIFIED. */
struct cfi_rule cfi_stated_rule(const struct cfi_row *row, unsigned number);

#endif
