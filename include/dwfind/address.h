/* From addresses back to the source. */
#ifndef DWFIND_ADDRESS_H
#define DWFIND_ADDRESS_H

#include <dwfind/sites.h>

/* What a number stands for. A symbol with an offset means the same under each. */
enum dwfind_address_space {
	/* As linked. In a module, the offset in .text; in a process, the run-time address. */
	DWFIND_ADDRESS_DEFAULT,
	DWFIND_ADDRESS_FILE_OFFSET,
	DWFIND_ADDRESS_LOADED, /* At run time, with the file's first segment at `base`. */
	DWFIND_ADDRESS_KASLR,  /* At run time, `base` above the address as linked. */
};

/* Start from DWFIND_ADDRESS_OPTIONS; `size` lets the struct grow. */
struct dwfind_address_options {
	size_t size;
	uint64_t base;
	enum dwfind_address_space space;
	bool are_returns; /* Describe the call before each address, by looking up one less. */
	bool no_inlines;  /* Keep only the outermost frame. */
};

/* clang-format off */
#define DWFIND_ADDRESS_OPTIONS \
	{sizeof(struct dwfind_address_options), 0, DWFIND_ADDRESS_DEFAULT, false, false}
/* clang-format on */

/*
 * How far the running kernel was moved, for DWFIND_ADDRESS_KASLR. Fails with REFUSED where the
 * target is not that kernel, or where the caller may not see its addresses.
 */
DWFIND_API struct dwfind_error *dwfind_running_kaslr_offset(struct dwfind_target *target,
							    uint64_t *offset);

/* A function, and the place in it. An unknown string is NULL, and an unknown number is 0. */
struct dwfind_source_frame {
	const struct dwfind_source_frame *next; /* The function that this one is inlined into. */
	const char *function;
	const char *file;
	unsigned line;
	unsigned column;
};

/* The answer for one address. */
struct dwfind_address {
	const char *query;  /* The text that gave it, or NULL for a number. */
	size_t query_start; /* In a line of an oops, where that text starts. */
	/* Why there is no answer, and so no frame; else NULL. The result owns it. */
	const struct dwfind_error *error;

	const char *target; /* The file that holds it. If NULL, the rest is void. */
	uint64_t address;   /* As linked; in a module, the offset in `section`. */
	const char *section;
	const char *symbol;			  /* NULL where none holds it. */
	uint64_t offset;			  /* From `symbol`. */
	const struct dwfind_source_frame *frames; /* Innermost first. */
	const struct dwfind_note *notes;
	/* In a line of a log, where the text ends. Colour codes in it are left out of `query`. */
	size_t query_end;
};

/* In the order that they were given in. */
struct dwfind_addresses {
	const struct dwfind_address *const *items;
	size_t count;
};

/*
 * Each query is hex, with or without 0x; SYMBOL[+OFFSET[/SIZE]]; or SECTION+OFFSET. It may have
 * "MODULE:" before it or " [MODULE]" after it. `options` may be NULL.
 *
 * A query that has no answer gets an `error` of its own; the call fails only with USAGE for bad
 * options, or for lack of memory. Without debuginfo the answers come from symbols, with a warning.
 * A batch is spread over the context's threads, and what it reads is kept for later calls. The
 * caller frees the result, before closing the target. It never changes, so threads may share it.
 */
DWFIND_API struct dwfind_error *dwfind_resolve_queries(struct dwfind_target *target,
						       const char *const *queries, size_t count,
						       const struct dwfind_address_options *options,
						       struct dwfind_addresses **addresses);
/* The same, for numbers. */
DWFIND_API struct dwfind_error *dwfind_resolve_numbers(struct dwfind_target *target,
						       const uint64_t *numbers, size_t count,
						       const struct dwfind_address_options *options,
						       struct dwfind_addresses **addresses);
DWFIND_API void dwfind_addresses_free(struct dwfind_addresses *addresses);

/*
 * Reads a kernel's log, line by line. It tells program counters from return addresses by what came
 * before, so it needs the lines in order. It counts as a use of its target: one thread at a time.
 */
struct dwfind_oops;

/* Fails with USAGE unless the target is a kernel or a module. Free it before closing the target. */
DWFIND_API struct dwfind_error *dwfind_oops_new(struct dwfind_target *target,
						struct dwfind_oops **oops);
/*
 * Resolves each SYMBOL+0xOFFSET/0xSIZE of a line, which may have none. Failures and ownership are
 * as for dwfind_resolve_queries().
 */
DWFIND_API struct dwfind_error *dwfind_oops_read(struct dwfind_oops *oops, const char *line,
						 struct dwfind_addresses **addresses);
DWFIND_API void dwfind_oops_free(struct dwfind_oops *oops);

#endif
