/* What the standard calls DWARF's constants. */
#ifndef DWARF_NAMES_H
#define DWARF_NAMES_H

/* A name such as "DW_TAG_subprogram", or the number of an unknown constant. */
struct constant_name {
	char text[48];
};

struct constant_name tag_name(unsigned tag);
struct constant_name attribute_name(unsigned attribute);
struct constant_name form_name(unsigned form);
struct constant_name operation_name(unsigned operation);
/* A value of DW_AT_inline. */
struct constant_name inlining_name(unsigned inlining);

#endif
