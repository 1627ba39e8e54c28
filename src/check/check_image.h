/* Running rules over one image. */
#ifndef CHECK_CHECK_IMAGE_H
#define CHECK_CHECK_IMAGE_H

#include "check/findings.h"
#include "check/rules.h"

/* Fills a zeroed report, which the caller releases either way. */
MUST_USE struct dwfind_error *check_image(struct image *image, const struct rule_set *rules,
					  bool shows_progress, struct report *report);

#endif
