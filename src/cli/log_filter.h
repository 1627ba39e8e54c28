/* What --oops and --symbolize share: a log, written back with source lines. */
#ifndef CLI_LOG_FILTER_H
#define CLI_LOG_FILTER_H

#include "address.h"

#include <dwfind/logs.h>

struct log_filter {
	/* As dwfind_oops_read_details(). It may leave `details` alone. */
	struct dwfind_error *(*read)(void *reader, const char *line,
				     struct dwfind_addresses **addresses,
				     const struct dwfind_oops_detail **details);
	void *reader;
	bool names_functions;	  /* Since the log does not. */
	const char *if_none_seen; /* The errors for a log that gives no source line. */
	const char *if_none_decoded;
};

/* Reads each file of the command's queries. */
enum exit_status filter_logs(const struct command *command, const struct log_filter *filter);

void print_oops_details(const char *line, const struct dwfind_oops_detail *details);
void record_oops_details(json_object *record, const struct dwfind_oops_detail *details);

#endif
