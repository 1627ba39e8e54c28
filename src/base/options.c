#include "base/options.h"

#include <string.h>

enum {
	MAX_OPTIONS_SIZE = 4096, /* Anything larger was never set. */
};

struct dwfind_error *options_read(void *known, size_t known_size, const void *given)
{
	memset(known, 0, known_size);
	if (given) {
		const unsigned char *bytes = given;
		size_t size;
		memcpy(&size, bytes, sizeof(size));
		if (size < sizeof(size) || size > MAX_OPTIONS_SIZE)
			return error_new(DWFIND_ERROR_USAGE,
					 "the options do not start with their size");
		for (size_t i = known_size; i < size; i++)
			if (bytes[i])
				return error_new(DWFIND_ERROR_USAGE,
						 "an option needs a libdwfind newer than %s",
						 DWFIND_VERSION);
		memcpy(known, bytes, size < known_size ? size : known_size);
	}
	memcpy(known, &known_size, sizeof(known_size));
	return NULL;
}
