/* Go's list of its functions, as a symbol table. */
#ifndef TARGET_GO_SYMBOLS_H
#define TARGET_GO_SYMBOLS_H

#include "target/elf_file.h"
#include "target/symbols.h"

/* Makes a file that has only those symbols. Leaves `file` alone for an image with no Go in it. */
MUST_USE struct dwfind_error *go_symbols_file(struct image *image, struct elf_file **file);

/* Whether a function of a Go program may follow Go's older convention, which uses no registers. */
bool go_symbol_may_be_abi0(struct image *image, const struct symbol *symbol);

#endif
