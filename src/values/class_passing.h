/* How a C++ class travels, which GCC does not record. */
#ifndef VALUES_CLASS_PASSING_H
#define VALUES_CLASS_PASSING_H

#include "values/passing.h"

/* From the constructors and destructors of a record of DWARF, and of those that it holds. */
enum passing passing_by_methods(const struct type *type);

#endif
