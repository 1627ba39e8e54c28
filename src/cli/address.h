/* What -A, --oops, --symbolize and --cfi share. */
#ifndef CLI_ADDRESS_H
#define CLI_ADDRESS_H

#include "command.h"
#include "site.h"

#include <dwfind/address.h>

/* Answers some queries. Those that were read from standard input get their errors in line. */
typedef enum exit_status queries_answerer(const struct command *command,
					  struct dwfind_target *target,
					  const struct dwfind_address_options *options,
					  struct words queries, bool are_from_input);

queries_answerer answer_addresses;
queries_answerer answer_cfi;
action_runner run_oops;
action_runner run_symbolize;

void record_address(json_object *record, const struct dwfind_address *address);
/* FILE:LINE, and :COLUMN on request, as far as they are known. */
void print_frame_source(const struct dwfind_source_frame *frame, bool with_column);

#endif
