/* A plan as lines for tracefs. */
#ifndef BACKENDS_TRACEFS_DEFINITIONS_H
#define BACKENDS_TRACEFS_DEFINITIONS_H

#include "probe/plan.h"

#include <dwfind/probe.h>

extern const struct backend tracefs_backend;

/* What dwfind_define_probe() gives, with what it was asked. */
struct probe_result {
	struct dwfind_probe shown;
	struct dwfind_target *target;
	const char *text;
	struct dwfind_site_options options;
	struct plan plan;
	VECTOR(const struct dwfind_definition *) definitions;
};

#endif
