#include "dwarf/producer.h"

#include "base/text.h"

bool producer_is_gnu(const char *producer)
{
	return producer && starts_with(producer, "GNU ");
}

bool producer_records_optimising(const char *producer)
{
	const char *level = NULL;
	for (const char *flag = producer; flag && (flag = strstr(flag, " -O")); flag++)
		level = flag + strlen(" -O");
	return level && *level != '0';
}
