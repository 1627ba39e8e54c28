/* Prose, broken into lines that fit a terminal. */
#ifndef CLI_WRAP_H
#define CLI_WRAP_H

/* Breaks only at spaces, so a long path stays whole. The first line has its own indent. */
void print_wrapped(unsigned first_indent, unsigned indent, const char *text);

#endif
