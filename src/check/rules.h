/* All the rules, and the caller's choice among them. */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "check/rule.h"

enum {
	MAX_RULES = 32,
};

/* The rules to run, in the order of reports. */
struct rule_set {
	struct chosen_rule {
		const struct rule *rule;
		bool is_reported;
	} items[MAX_RULES];
	size_t count;
};

/* `options` may be NULL. */
MUST_USE struct dwfind_error *rules_choose(const struct dwfind_check_options *options,
					   struct rule_set *set);
/* Its index for dwfind_check_rule(). */
size_t rule_rank(const struct rule *rule);

#endif
