#include "types/c_types.h"

#include <elf.h>

enum keyword {
	VOID,
	CHAR,
	SHORT,
	LONG,
	INT,
	SIGNED,
	UNSIGNED,
	KEYWORD_COUNT,
};

/* A handle's first word holds the size, and above it the sign. */
enum {
	SIZE_MASK = 0xf0,
	SIZE_SHIFT = 4,
	IS_SIGNED = 0x100,
};

static struct type describe(struct type_handle handle)
{
	uint64_t size = (handle.words[0] & SIZE_MASK) >> SIZE_SHIFT;
	return (struct type){.kind = size > 1 ? DWFIND_TYPE_INTEGER
				     : size   ? DWFIND_TYPE_CHARACTER
					      : DWFIND_TYPE_VOID,
			     .is_signed = handle.words[0] & IS_SIGNED,
			     .size = size,
			     .handle = handle};
}

static void write_name(const struct type *type, struct text *name)
{
	struct type own = describe(type->handle);
	if (own.size)
		text_printf(name, "%sint%u_t", own.is_signed ? "" : "u", 8 * (unsigned)own.size);
	else
		text_append(name, "void");
}

static const struct type_reader c_reader = {.describe = describe, .write_name = write_name};

static bool count_keywords(const char *name, unsigned counts[KEYWORD_COUNT])
{
	static const char *const keywords[] = {"void", "char",	 "short",   "long",
					       "int",  "signed", "unsigned"};
	for (size_t length; *name; name += length + (name[length] == ' ')) {
		length = strcspn(name, " ");
		size_t found = 0;
		while (found < KEYWORD_COUNT &&
		       (strlen(keywords[found]) != length || !starts_with(name, keywords[found])))
			found++;
		if (found == KEYWORD_COUNT || ++counts[found] > (found == LONG ? 2U : 1U))
			return false;
	}
	return counts[VOID] + counts[CHAR] + counts[SHORT] + (counts[LONG] > 0) < 2 &&
	       counts[SIGNED] + counts[UNSIGNED] < 2;
}

bool c_type_named(const struct arch *arch, const char *name, struct type *type)
{
	unsigned counts[KEYWORD_COUNT] = {0};
	if (!count_keywords(name, counts))
		return false;
	unsigned size = counts[VOID]	    ? 0
			: counts[CHAR]	    ? 1
			: counts[SHORT]	    ? 2
			: counts[LONG] == 1 ? arch->address_size
			: counts[LONG]	    ? 8
					    : 4;
	/* A plain char has a sign only on x86. */
	bool is_signed =
		size && !counts[UNSIGNED] && (size > 1 || counts[SIGNED] || arch_is_x86(arch));
	*type = describe((struct type_handle){
		.reader = &c_reader, .words = {size << SIZE_SHIFT | (is_signed ? IS_SIGNED : 0)}});
	return true;
}
