/* A compiler turns a function's last call of itself into a loop, which passes no entry or exit. */
#ifndef POINTS_ENTRY_RECURSION_H
#define POINTS_ENTRY_RECURSION_H

#include "points/entry/hosts.h"

/* Where calls of the host by itself may have become a loop, says so; else gives NULL. */
MUST_USE struct dwfind_error *host_recursion_doubt(const struct host *host, const char **doubt);

#endif
