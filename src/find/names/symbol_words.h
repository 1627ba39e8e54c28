/* The symbols whose names hold a word, found in the tables of strings at the speed of memory. */
#ifndef FIND_NAMES_SYMBOL_WORDS_H
#define FIND_NAMES_SYMBOL_WORDS_H

#include "target/symbols.h"

/* Appends those in code, by address. Every name holds the empty word. */
MUST_USE struct dwfind_error *symbols_holding_word(const struct symbols *symbols, const char *word,
						   symbol_list *found);

#endif
