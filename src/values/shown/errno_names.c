#include "values/shown/errno_names.h"

#include "base/error.h"

#include <string.h>

enum {
	FIRST_INTERNAL = 512,
	NAMES_END = 576,
};

const char *errno_name(int number)
{
	static const char *const internal[] = {
		"ERESTARTSYS",
		"ERESTARTNOINTR",
		"ERESTARTNOHAND",
		"ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK",
		"EPROBE_DEFER",
		"EOPENSTALE",
		"ENOPARAM",
		NULL,
		"EBADHANDLE",
		"ENOTSYNC",
		"EBADCOOKIE",
		"ENOTSUPP",
		"ETOOSMALL",
		"ESERVERFAULT",
		"EBADTYPE",
		"EJUKEBOX",
		"EIOCBQUEUED",
		"ERECALLCONFLICT",
		"ENOGRACE",
	};
	size_t index = (size_t)number - FIRST_INTERNAL;
	return index < COUNT_OF(internal) ? internal[index] : strerrorname_np(number);
}

int errno_by_name(const char *name, size_t length)
{
	for (int number = 1; number < NAMES_END; number++) {
		const char *known = errno_name(number);
		if (known && strncmp(known, name, length) == 0 && !known[length])
			return number;
	}
	return 0;
}
