/* From a name to its definitions and their instances, with the evidence for each decision. */
#ifndef FIND_LOOKUP_H
#define FIND_LOOKUP_H

#include "base/basis.h"
#include "base/caveats.h"
#include "functions/instance.h"
#include "target/symbols.h"
#include "target/target.h"

enum evidence {
	EVIDENCE_CODE,	      /* A DIE of it has code, or one that has code leads to it. */
	EVIDENCE_SYMBOL_ROWS, /* Its DIE has no address, but a symbol's rows lie in its file. */
	EVIDENCE_FOLDED,      /* Its own code was dropped, and its symbol names another's. */
	EVIDENCE_SYMBOL_ONLY,
};

/* A source function that has code. */
struct definition {
	const char *name; /* For results: qualified, or the linkage name on request. */
	const char *base_name;
	const struct source_file *file; /* NULL with EVIDENCE_SYMBOL_ONLY. */
	uint32_t decl_line;
	enum evidence evidence;
	bool is_placed_by_rows; /* No DIE gives `decl_line`, so it is that of the first code. */
	VECTOR(struct instance) instances; /* By entry address. */
};

enum verdict {
	VERDICT_INSTANCE,     /* It has code. */
	VERDICT_ORIGIN,	      /* An instance with code leads to it. */
	VERDICT_SYMBOL_ROWS,  /* Taken, as for EVIDENCE_SYMBOL_ROWS or EVIDENCE_FOLDED. */
	VERDICT_DECLARATION,  /* Marked as a prototype. */
	VERDICT_NO_EVIDENCE,  /* Not marked, but nothing with code leads to it. */
	VERDICT_CODE_IS_GONE, /* Inlined or optimised away, and no instance remains. */
	VERDICT_DISCARDED,    /* The linker dropped its code. */
	VERDICT_OTHER_FILE,   /* Declared outside the file that was asked for. */
};

/* A DIE that bears the name, and what became of it. */
struct candidate {
	const struct function_tree *tree;
	const struct function_die *die;
	const char *name;
	const char *linkage_name; /* NULL for none. */
	const struct source_file *file;
	uint32_t decl_line;
	enum verdict verdict;
};

struct lookup {
	struct image *image;
	struct debuginfo *info; /* NULL where the answer comes from the symbol table alone. */
	/* Why debuginfo, or a dwz or dwo part of it, could not be read; else NULL. */
	struct dwfind_error *missing;
	struct basis basis;		       /* What the definitions were read from instead. */
	VECTOR(struct definition) definitions; /* By file, line and name. */
	VECTOR(struct candidate) candidates;   /* In file order. Complete only for a name. */
	struct arena arena;
};

#define AUTO_LOOKUP CLEANUP(lookup_release)

/*
 * Finds the functions that match `name`, which may be a glob, and are declared in a file that
 * matches `file`; NULL matches all. Finding none is no failure. Release `lookup` either way.
 */
MUST_USE struct dwfind_error *lookup_function(struct image *image, const char *name,
					      const char *file, struct lookup *lookup);
/* Finds at least all whose names start with `prefix`, a word or NULL. Others may lack instances. */
MUST_USE struct dwfind_error *lookup_all(struct image *image, const char *prefix,
					 struct lookup *lookup);
/* lookup_function() in the first image that has such a function, as the loader would choose; for
 * the running kernel, else in a loaded module. */
MUST_USE struct dwfind_error *lookup_in_target(struct dwfind_target *target, const char *name,
					       const char *file, struct lookup *lookup);
/* Says why a lookup has no definitions, with the next step. */
MUST_USE struct dwfind_error *lookup_failure(const struct lookup *lookup, const char *name,
					     const char *file);
/* Warns where the definitions may be incomplete, or come from the symbol table alone. */
MUST_USE struct dwfind_error *lookup_add_caveat(const struct lookup *lookup,
						struct caveats caveats);
/* The same, for a result that keeps no caveats. */
void lookup_warn(const struct lookup *lookup);
void lookup_release(struct lookup *lookup);

#endif
