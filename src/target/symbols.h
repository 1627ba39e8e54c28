/* An image's symbols, from the best table: its debug file's, its own, MiniDebugInfo, or Go's. */
#ifndef TARGET_SYMBOLS_H
#define TARGET_SYMBOLS_H

#include "target/image.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_IFUNC, /* Its address is that of the resolver. */
	SYMBOL_LABEL, /* No type: assembly, or a section's bound. */
	SYMBOL_OBJECT,
	SYMBOL_THREAD_LOCAL,
};

/* A defined symbol. It lives as long as its image. */
struct symbol {
	const char *name;    /* With no version. */
	const char *version; /* NULL for none. */
	uint64_t address;    /* With no Thumb bit. */
	uint64_t size;
	enum symbol_kind kind;
	uint8_t local_entry; /* ppc64: the bytes that a call from the same file skips. */
	bool is_default_version;
	bool is_global;
	bool is_thumb;
};

typedef VECTOR(const struct symbol *) symbol_list;

struct symbol_span {
	const struct symbol *items;
	size_t count;
};

/* Read on first use and owned by the image. It never changes, so threads may share it. */
struct symbols;

/* An image with no table gives an empty one. */
MUST_USE struct dwfind_error *image_symbols(struct image *image, const struct symbols **symbols);

bool symbols_are_from_go_tables(const struct symbols *symbols);
/* Leaves a big table in the cache, in the order of its addresses. */
void image_keep_symbols(struct image *image);

/* The symbols in code sections, by address; of several at one address, the best name first. */
struct symbol_span symbols_in_code(const struct symbols *symbols);
/* The table of strings in which most of their names lie. */
struct bytes symbols_main_strings(const struct symbols *symbols);
/* The part of those that starts exactly at `address`. */
struct symbol_span symbols_starting_at(const struct symbols *symbols, uint64_t address);
/* The best symbol whose code holds `address`, or NULL. Size 0 reaches to the next symbol. */
const struct symbol *symbol_holding(const struct symbols *symbols, uint64_t address);
/* The variable that holds `address`, or NULL. Each call reads the whole table. */
MUST_USE struct dwfind_error *symbol_of_data(const struct symbols *symbols, uint64_t address,
					     const struct symbol **found);
/* Whether the code at `address` of a 32-bit Arm image is Thumb. */
bool symbols_is_thumb(const struct symbols *symbols, uint64_t address);
/* Appends the symbols of any kind that have exactly this name, in address order. */
MUST_USE struct dwfind_error *symbols_named(const struct symbols *symbols, const char *name,
					    symbol_list *found);
MUST_USE struct dwfind_error *image_symbols_named(struct image *image, const char *name,
						  symbol_list *found);
/* For each of the distinct names, the first global label or object that bears it, or NULL. */
MUST_USE struct dwfind_error *symbols_find_globals(const struct symbols *symbols,
						   const char *const *names, size_t count,
						   const struct symbol **found);

/* A symbol's name for results: demangled, unless the caller turned that off. */
MUST_USE struct dwfind_error *symbol_display_name(const struct image *image,
						  const struct symbol *symbol, struct arena *arena,
						  const char **name);

#endif
