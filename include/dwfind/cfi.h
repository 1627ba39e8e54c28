/* The unwind rules in force in a piece of code. */
#ifndef DWFIND_CFI_H
#define DWFIND_CFI_H

#include <dwfind/address.h>

/* How the value that a register had in the caller is found. */
enum dwfind_cfi_rule_kind {
	DWFIND_CFI_UNSPECIFIED, /* The file says nothing, so the calling convention decides. */
	DWFIND_CFI_UNDEFINED,
	DWFIND_CFI_SAME_VALUE,
	DWFIND_CFI_OFFSET,	   /* It is saved at the CFA plus `offset`. */
	DWFIND_CFI_VAL_OFFSET,	   /* It is the CFA plus `offset`. */
	DWFIND_CFI_REGISTER,	   /* It is `source` plus `offset`. */
	DWFIND_CFI_EXPRESSION,	   /* It is saved where `expression` says. */
	DWFIND_CFI_VAL_EXPRESSION, /* It is the value of `expression`. */
};

struct dwfind_cfi_rule {
	const struct dwfind_cfi_rule *next;
	const char *name; /* The register's, as the ABI has it; or "cfa". */
	unsigned number;  /* In DWARF; 0 for the CFA. */
	enum dwfind_cfi_rule_kind kind;
	const char *source; /* NULL unless the kind has one, as is `expression`. */
	int64_t offset;
	const char *expression; /* Its operations, spelt out. */
	const char *text;	/* The whole rule, such as "[cfa-16]". */
};

/* Code over which the rules stay the same. */
struct dwfind_cfi_row {
	const char *target; /* The file that holds the code. */
	uint64_t low;	    /* As linked; in a module, offsets in the section. */
	uint64_t high;
	const char *symbol; /* NULL where none holds `low`. */
	uint64_t offset;    /* Of `low`, from `symbol`. */
	/* ".eh_frame" or ".debug_frame". NULL where no CFI covers the code, as the rules then are.
	 */
	const char *table;
	const struct dwfind_cfi_rule *cfa; /* The canonical frame address. */
	const struct dwfind_cfi_rule *return_address;
	const struct dwfind_cfi_rule *registers; /* The others that the file gives a rule for. */
	const struct dwfind_note *notes;	 /* What matters about the row, in words. */
};

/* In address order. */
struct dwfind_cfi_rows {
	const struct dwfind_cfi_row *const *items;
	size_t count;
};

/*
 * A bare name gives all rows of the functions of that name, and of their clones. Any other query
 * of dwfind_resolve_queries() gives the one row there. `options` may be NULL. Fails with USAGE,
 * NOT_FOUND or REFUSED where the query names no code, and with UNREADABLE for damaged CFI. The
 * caller frees the result, before closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_find_cfi(struct dwfind_target *target, const char *query,
						const struct dwfind_address_options *options,
						struct dwfind_cfi_rows **rows);
DWFIND_API void dwfind_cfi_rows_free(struct dwfind_cfi_rows *rows);

#endif
