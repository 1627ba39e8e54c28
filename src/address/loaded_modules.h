/* Run-time addresses that lie in the modules of the running kernel. */
#ifndef ADDRESS_LOADED_MODULES_H
#define ADDRESS_LOADED_MODULES_H

#include "address/place.h"

/*
 * Moves a place that is outside its kernel's code to the module that is loaded at `number`, if one
 * is. Fails, naming the module, where the number may be from another boot.
 */
MUST_USE struct dwfind_error *place_in_loaded_module(struct dwfind_target *target, uint64_t number,
						     const struct dwfind_address_options *options,
						     struct query_place *place);

#endif
