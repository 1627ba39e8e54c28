/* Under -gsimple-template-names, clang leaves a template's arguments out of its DIE's name. */
#ifndef FUNCTIONS_TEMPLATE_ARGUMENTS_H
#define FUNCTIONS_TEMPLATE_ARGUMENTS_H

#include "dwarf/debuginfo.h"

/* Puts the arguments that the function's children give, if any, after `*name`. */
MUST_USE struct dwfind_error *add_template_arguments(struct debuginfo *info, die_id function,
						     struct arena *arena, const char **name);

#endif
