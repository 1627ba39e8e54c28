#ifndef VALUES_SHOWN_ERRNO_NAMES_H
#define VALUES_SHOWN_ERRNO_NAMES_H

#include <stddef.h>

enum {
	MAX_ERRNO = 4095,
};

/* Such as "EACCES", also for those that the kernel keeps to itself. NULL for one with no name. */
const char *errno_name(int number);
/* 0 for a name that is none. */
int errno_by_name(const char *name, size_t length);

#endif
