/* What a symbol's name tells of it, by the conventions of compilers and of the kernel. */
#ifndef BASE_SYMBOL_SPELLING_H
#define BASE_SYMBOL_SPELLING_H

#include "base/text.h"

/* By the rules of C++ or Rust. */
static inline bool is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/* The kernel marks the padding before each function as a function of its own. */
static inline bool is_padding_symbol(const char *symbol)
{
	return symbol[0] == '_' && symbol[1] == '_' &&
	       (starts_with(symbol, "__pfx_") || starts_with(symbol, "__cfi_"));
}

/* Go names what it generates type:.eq.main.T, go:(*struct { io.Reader }).Read or go:buildid. */
bool starts_go_symbol(const char *text);

/* On ppc64, GNU ld names a stub after its target, as in 0000001f.plt_call.read. */
static inline bool is_stub_symbol(const char *symbol)
{
	return isxdigit((unsigned char)symbol[0]) &&
	       (strstr(symbol, ".plt_") || strstr(symbol, ".long_branch"));
}

/* Whether `symbol` is `name` itself, or `name` with a suffix such as .isra.0. */
bool is_made_from(const char *symbol, const char *name);

/*
 * In a kernel's stack, the frame after one of these is where an exception or an interrupt struck.
 * An offset may follow the symbol.
 */
bool is_arm64_exception_entry(const char *symbol);
bool is_x86_exception_entry(const char *symbol);

/* Where a compiler's own suffix starts, as in f.isra.0 or f.llvm.123; else the end. */
size_t length_without_suffix(const char *symbol);

/* Blocks of a function, most often its unlikely ones, that are jumped to and never called. */
bool is_cold_symbol(const char *symbol);

/* The split-off rest of a function: its cold paths, or a .part.N. */
bool is_continuation_symbol(const char *symbol);

#endif
