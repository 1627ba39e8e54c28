#ifndef VALUES_SHOWN_ERRNO_NAMES_H
#define VALUES_SHOWN_ERRNO_NAMES_H

enum {
	MAX_ERRNO = 4095,
};

/* Such as "EACCES", also for those that the kernel keeps to itself. NULL for one with no name. */
const char *errno_name(int number);

#endif
