/* The parsers of each family of actions, and of the shared options. Their input is the command. */
#ifndef CLI_PARSERS_H
#define CLI_PARSERS_H

#include <argp.h>

extern const struct argp find_argp;
extern const struct argp markers_argp;
extern const struct argp probe_argp;
extern const struct argp variables_argp;
extern const struct argp tracefs_argp;
extern const struct argp trace_argp;
extern const struct argp why_argp;
extern const struct argp check_argp;
extern const struct argp address_argp;
extern const struct argp stack_argp;
extern const struct argp target_options_argp;
extern const struct argp general_options_argp;

#endif
