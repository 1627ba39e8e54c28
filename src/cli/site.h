/* A site, as text and as JSON. */
#ifndef CLI_SITE_H
#define CLI_SITE_H

#include "record.h"

#include <dwfind/sites.h>

/* With its callers and its notes, each on a line of its own. */
void print_site(const struct dwfind_site *site);
/* Adds the keys of -P. */
void record_site(json_object *record, const struct dwfind_site *site);

#endif
