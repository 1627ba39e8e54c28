/* A site, and the parts that other answers share with it, as text and as JSON. */
#ifndef CLI_SITE_H
#define CLI_SITE_H

#include "record.h"

#include <dwfind/sites.h>

/* With its callers and its notes, each on a line of its own. */
void print_branch(const struct dwfind_site *site, const char *indentation);
void print_site(const struct dwfind_site *site);
/* For a call, a line that says of what. */
void print_callee(const struct dwfind_site *site, const char *indentation);
/* Adds the keys of -P. */
void record_site(json_object *record, const struct dwfind_site *site);

/*
 * Adds "caveats", the site's and then its result's, and "skipped". A result's skipped sites go only
 * in its first record, so pass NULL for the others.
 */
void record_caveats(json_object *record, const struct dwfind_site *site,
		    const struct dwfind_note *caveats, const struct dwfind_skipped_site *skipped);

/* Adds "symbol" and "offset". */
void record_symbol(json_object *record, const char *symbol, uint64_t offset);
/* A message tells of such a note once, so text leaves it out of each answer. */
bool note_is_of_whole_file(const struct dwfind_note *note);

/* Adds "notes", the codes, and "messages", their words. */
void record_notes(json_object *record, const struct dwfind_note *notes);
/* " at FILE:LINE", as far as they are known. */
void print_source_place(const char *file, unsigned line);
void print_notes(const struct dwfind_note *notes);

#endif
