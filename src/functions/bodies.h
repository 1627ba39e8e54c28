/*
 * Bodies that a compiler moves out of a source function and describes as functions of their own:
 * an OpenMP region, a Rust async body, a Go range body, and what resumes or destroys a C++
 * coroutine. They have the source function's lines, and are no entry to it.
 */
#ifndef FUNCTIONS_BODIES_H
#define FUNCTIONS_BODIES_H

#include "functions/instance.h"

/* Whether a DIE's name is one that compilers give to a body. A coroutine's parts bear its own. */
bool is_body_name(const char *name);
/* A function that only sets up its coroutine is often inlined, and then leaves just the body. */
bool may_be_all_that_remains(const char *body_name);
/* A quick test, so that few units need each of their DIEs identified. */
bool tree_may_have_bodies(const struct function_tree *tree);
/* The qualified name of the function that a body with such a name was moved from; else NULL. */
MUST_USE struct dwfind_error *body_source(struct function_ref body, struct arena *arena,
					  const char **source);

/* Whether a mangled symbol is that of a body, though it demangles to the function's own name. */
bool is_body_symbol(const char *symbol);
/* The part of such a symbol that starts with the mangled name of the function. */
const char *source_of_body_symbol(const char *symbol);

#endif
