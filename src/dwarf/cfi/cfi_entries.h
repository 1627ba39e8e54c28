/* What the index of CFI entries and the interpreter of their instructions share. */
#ifndef DWARF_CFI_CFI_ENTRIES_H
#define DWARF_CFI_CFI_ENTRIES_H

#include "dwarf/cfi/cfi.h"

/* The bytes of .eh_frame or .debug_frame. */
struct cfi_source {
	struct image *image;
	struct bytes bytes;
	const struct go_tables *go_tables; /* In place of those. */
	uint64_t address; /* What a relative pointer at its first byte counts from. */
	uint64_t shift;	  /* Added to each address of code. */
	uint16_t machine;
	uint8_t address_size;
	bool big_endian;
};

/* A common information entry: what many FDEs have in common. */
struct cfi_cie {
	const struct cfi_source *source;
	struct bytes instructions;
	uint64_t code_factor;
	int64_t data_factor;
	uint16_t return_register;
	uint8_t pointer_encoding; /* DW_EH_PE_* */
	bool has_fde_augmentation;
	bool is_signal_frame;
};

/* Reads an address of code in the CIE's encoding. Fails the cursor on one that code cannot have. */
uint64_t cfi_read_address(const struct cfi_cie *cie, struct cursor *cursor);

/* cfi_walk_rows() for an FDE of CFI_GO_TABLES. */
MUST_USE struct dwfind_error *cfi_walk_go_rows(const struct cfi_fde *fde, cfi_row_visitor *visit,
					       void *data);

#endif
