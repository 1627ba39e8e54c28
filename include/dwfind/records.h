/*
 * What a file records about an address, with nothing tidied: for a program that must print what
 * another tool would. <dwfind/address.h> has the answers for people.
 */
#ifndef DWFIND_RECORDS_H
#define DWFIND_RECORDS_H

#include <dwfind/target.h>

/* A place in the source. Its path is in three parts; an absolute one overrides those before it. */
struct dwfind_recorded_place {
	const char *unit_directory; /* Any of the three may be NULL. */
	const char *directory;
	const char *file;
	bool is_in_unit_directory; /* From DWARF 5 on, `directory` then repeats `unit_directory`. */
	unsigned line;
	unsigned column;
	unsigned discriminator;
};

struct dwfind_recorded_frame {
	const struct dwfind_recorded_frame *next; /* The function that this one is inlined into. */
	const char *name;	  /* With no scope. NULL where no DIE has the code. */
	const char *linkage_name; /* In C and its like, the name. May be NULL. */
	const struct dwfind_recorded_place *place;
	/* These are void without DWFIND_RECORDS_DETAILS. */
	const struct dwfind_recorded_place *declaration;
	bool has_low_pc;
	uint64_t low_pc;
};

struct dwfind_recorded_symbol {
	const struct dwfind_recorded_symbol *next;
	const char *name; /* With any "@VERSION". */
	const char *file; /* What the table gives as its source, or NULL. */
	uint64_t address;
	uint64_t size;
	uint8_t type; /* STT_* */
	bool is_local;
};

struct dwfind_recorded_variable {
	const struct dwfind_recorded_variable *next;
	const char *function;
	const char *name;
	const struct dwfind_recorded_place *declaration;
	uint64_t size; /* 0 where unknown. */
	bool has_frame_offset;
	bool has_tag_offset;
	int64_t frame_offset;
	uint64_t tag_offset; /* For HWASan. */
};

struct dwfind_records {
	unsigned address_size; /* Of the file, in bytes. */
	const char *section;   /* NULL where none holds the address; the rest is then empty. */
	bool is_code;
	const struct dwfind_recorded_frame *frames; /* Innermost first. */
	/* Those that start last, at or before the address in its section, in the table's order. */
	const struct dwfind_recorded_symbol *symbols;
	const struct dwfind_recorded_symbol
		*debug_symbols; /* The same, by any debug file's table. */
	const struct dwfind_recorded_variable *variables;
};

enum dwfind_records_flags {
	DWFIND_RECORDS_DETAILS = 1 << 0, /* Also gives the discriminators of inlined calls. */
	DWFIND_RECORDS_GLOBAL = 1 << 1,	 /* `variables` is the one that holds an address of data. */
	DWFIND_RECORDS_LOCALS = 1 << 2,	 /* `variables` are those of the innermost function. */
};

/*
 * `address` is as linked, or with a `section` an offset in that. In a relocatable file, `section`
 * defaults to the first code section that is big enough. Fails with NOT_FOUND where `section` is
 * none of those that are loaded. The caller frees the result, before closing the target.
 */
DWFIND_API struct dwfind_error *dwfind_read_records(struct dwfind_target *target,
						    const char *section, uint64_t address,
						    unsigned flags,
						    struct dwfind_records **records);
DWFIND_API void dwfind_records_free(struct dwfind_records *records);

enum dwfind_demangler {
	DWFIND_DEMANGLER_GNU,
	DWFIND_DEMANGLER_LLVM, /* Rare constructs of C++ stay in GNU's spelling. */
};

/* The full signature, for the caller to free(). NULL where `name` is not mangled. */
DWFIND_API char *dwfind_demangle(const char *name, enum dwfind_demangler demangler);

#endif
