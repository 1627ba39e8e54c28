/* The frames of functions that left by a tail call, of which the stack itself keeps nothing. */
#ifndef STACK_CALLS_TAIL_FRAMES_H
#define STACK_CALLS_TAIL_FRAMES_H

#include "stack/trace.h"

/* Puts those that are certain among the frames of the unfinished stack, and marks other gaps. */
MUST_USE struct dwfind_error *restore_tail_frames(struct trace *trace);

#endif
