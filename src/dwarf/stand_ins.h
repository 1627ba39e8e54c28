/* What stands in for the DWARF of a program or a library. */
#ifndef DWARF_STAND_INS_H
#define DWARF_STAND_INS_H

#include "base/basis.h"
#include "target/image.h"

/* What its functions are read from. Zeroed for DWARF, and for an ordinary symbol table. */
struct basis image_basis(struct image *image);

#endif
