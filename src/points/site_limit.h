/* Refusing a point for its number of sites, long before a glob's millions are all found. */
#ifndef POINTS_SITE_LIMIT_H
#define POINTS_SITE_LIMIT_H

#include "points/query/grammar.h"
#include "points/site.h"

struct site_limit {
	const struct point *point;
	const struct dwfind_site_options *options;
};

/* Judges by the lookup alone, before any code is read. */
MUST_USE struct dwfind_error *site_set_check_lookup(const struct site_set *set);
/* Judges by the sites so far, each time that their number has doubled. */
MUST_USE struct dwfind_error *site_set_check_limit(const struct site_set *set);
/* Judges the finished sites. */
MUST_USE struct dwfind_error *site_limit_check(const struct site_limit *limit, size_t count);

#endif
