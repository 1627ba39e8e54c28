/* Bounds on what an input may ask for, far above what real files need. The manual lists them. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

enum {
	MAX_DIE_DEPTH = 2048,
	MAX_LINK_CHAIN = 64, /* Origins, specifications or types, one leading to the next. */
	MAX_DEMANGLED_LENGTH = 256 << 10,
	MAX_SITES = 1000000,
};

#endif
