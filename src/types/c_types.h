/* The types that C spells with keywords alone, which need no debuginfo. */
#ifndef TYPES_C_TYPES_H
#define TYPES_C_TYPES_H

#include "arch/arch.h"
#include "types/types.h"

/* Reads words such as "unsigned long", with one space between them. False for any other name. */
bool c_type_named(const struct arch *arch, const char *name, struct type *type);

#endif
