/* $retval: its type, and its place where no return probe hands it over. */
#ifndef PROBE_EXIT_RESULT_H
#define PROBE_EXIT_RESULT_H

#include "probe/value.h"

/* The type of the result of the frame's function. In Go, that of the first. */
struct type result_type(const struct frame *frame);

/* Gives the result as a word, or else NULL and the reason. */
MUST_USE struct dwfind_error *result_at_exit(const struct site_scope *scope,
					     const struct dwfind_term **term, const char **refusal);
/*
 * The result as a thing of its type, from the `word` that $retval reads. One that is no plain word
 * is found by the calling convention. False where it cannot be.
 */
bool result_object(const struct site_scope *scope, const struct dwfind_term *word,
		   struct object *object);
/* Says that it cannot. */
MUST_USE struct dwfind_error *result_refuse(const struct site_scope *scope, struct value *value);

#endif
