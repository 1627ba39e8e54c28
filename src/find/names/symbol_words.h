/* The symbols that a name may mean, found without reading every symbol's name. */
#ifndef FIND_NAMES_SYMBOL_WORDS_H
#define FIND_NAMES_SYMBOL_WORDS_H

#include "target/symbols.h"

/*
 * Lists, by address, at least the symbols in code that are called `name`, and those that are
 * mangled or have a dot and hold `word`. That is a part of `name`, or empty to give them all.
 */
MUST_USE struct dwfind_error *symbols_like(struct image *image, const char *name, const char *word,
					   symbol_list *found);

#endif
