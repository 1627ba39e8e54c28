#include "values/shown/errno_names.h"

#include "base/error.h"

#include <string.h>

enum {
	FIRST_INTERNAL = 512,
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
