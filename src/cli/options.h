/* The options that all actions share. Both parsers take the command as their input. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <argp.h>

extern const struct argp target_options_argp;
extern const struct argp general_options_argp;

#endif
