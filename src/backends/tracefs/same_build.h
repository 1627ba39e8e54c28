/* Whether a target is what runs on this machine. */
#ifndef BACKENDS_TRACEFS_SAME_BUILD_H
#define BACKENDS_TRACEFS_SAME_BUILD_H

#include "target/target.h"

/* Fails with REFUSED for another build or another machine's file, and warns where it cannot tell.
 */
MUST_USE struct dwfind_error *require_running_build(const struct dwfind_target *target);

#endif
