#include "names.h"

#include <stdio.h>

static volatile int names;

static inline int weigh(int flags)
{
	return names * flags; /* the body of weigh */
}

int get_name(const char *path, int flags)
{
	int weight = weigh(flags);
	names += puts(path);
	return names + weight;
}

int count_names(void)
{
	return names;
}

void on_update(void)
{
	names++;
}
