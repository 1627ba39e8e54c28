/* A copy of an input that is compressed or comes through a pipe, to be read in any order. */
#ifndef STACK_INPUT_COPY_H
#define STACK_INPUT_COPY_H

#include "base/cursor.h"
#include "base/error.h"

/* Fails for an input that is not worth copying, given its first bytes. */
typedef struct dwfind_error *head_checker(struct bytes head);

/*
 * Copies `head`, which was read from `fd`, and the rest, inflated where need be. The copy is a
 * sparse file with no name under TMPDIR, and is at its start. Close it, also after a failure.
 */
MUST_USE struct dwfind_error *input_copy(int fd, struct bytes head, head_checker *check, int *copy);

#endif
