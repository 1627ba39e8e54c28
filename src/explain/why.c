/* Plans the probe once, as -D does, and puts the decisions into words. */
#include "backends/tracefs/definitions.h"
#include "base/notes.h"
#include "base/options.h"
#include "explain/reasons.h"

struct explanation {
	struct dwfind_explanation shown; /* First, so that a pointer to it is one to the whole. */
	struct reasons reasons;
};

/* A point with sites resolves, even where no probe can go there. */
static struct dwfind_error *add_outcome(const struct plan *plan, const struct dwfind_error *error,
					const struct dwfind_site_options *options,
					struct explanation *explanation)
{
	struct reasons *reasons = &explanation->reasons;
	size_t count = explanation->shown.site_count = plan->set.sites.count;
	if (!error)
		return NULL;
	const char *message;
	TRY_ALLOC(message = arena_strdup(&reasons->arena, dwfind_error_message(error)));
	const struct dwfind_remedy *remedy = dwfind_error_remedies(error);
	if (remedy && remedy->kind == DWFIND_REMEDY_EXPLAIN)
		remedy = remedy->next; /* This is the explanation. */
	struct dwfind_site_options known;
	TRY(OPTIONS_READ(&known, options));
	bool has_too_many = known.max_sites > 0 && count > known.max_sites;
	if (count == 0 || has_too_many || plan->request.argument_count > 0) {
		explanation->shown.failure = message;
		return remedies_copy(&reasons->arena, remedy, &explanation->shown.remedies);
	}
	if (plan->sites.count > 0 && plan->events.count == 0)
		return NULL; /* Each site has its own refusal. */
	AUTO_TEXT struct text text = {0};
	text_append(&text, message);
	return reasons_add(reasons,
			   (struct dwfind_reason){.topic = DWFIND_TOPIC_OMISSION,
						  .code = "refused",
						  .remedies = remedy},
			   &text);
}

static struct dwfind_error *list_by_topic(struct explanation *explanation)
{
	struct reasons *reasons = &explanation->reasons;
	const struct dwfind_reason **items;
	TRY_ALLOC(items = ARENA_NEW(&reasons->arena, const struct dwfind_reason *,
				    reasons->list.count));
	explanation->shown.items = items;
	for (enum dwfind_topic topic = 0; topic <= DWFIND_TOPIC_BUG; topic++) {
		VECTOR_FOREACH(reason, &reasons->list) {
			if (reason->topic == topic)
				items[explanation->shown.count++] = reason;
		}
	}
	return NULL;
}

static bool can_be_explained(const struct dwfind_error *error)
{
	enum dwfind_error_code code = dwfind_error_code(error);
	return code != DWFIND_ERROR_USAGE && code != DWFIND_ERROR_NO_MEMORY;
}

static struct dwfind_error *explain(struct dwfind_target *target, const char *text,
				    const struct dwfind_site_options *options,
				    struct explanation *explanation)
{
	AUTO_PLAN struct plan plan = {0};
	struct dwfind_site_options known;
	TRY(OPTIONS_READ(&known, options));
	struct backend backend = tracefs_backend;
	backend.takes_branches = known.flags & DWFIND_SITES_WITH_BRANCHES;
	AUTO_ERROR struct dwfind_error *error = plan_probe(target, text, options, &backend, &plan);
	if (error && !can_be_explained(error))
		return TAKE(error);

	struct reasons *reasons = &explanation->reasons;
	TRY(explain_files(plan.set.image ?: target_image(target, 0), &plan.set.lookup, reasons));
	TRY(explain_basis(plan.set.basis.code ? &plan.set.basis : &plan.set.lookup.basis, reasons));
	TRY(explain_lookup(&plan.set.lookup, reasons));
	TRY(explain_sites(&plan, reasons));
	TRY(explain_arguments(&plan, reasons));
	TRY(explain_known_bugs(&plan.set.lookup, reasons));
	TRY(add_outcome(&plan, error, options, explanation));
	return list_by_topic(explanation);
}

struct dwfind_error *dwfind_explain(struct dwfind_target *target, const char *text,
				    const struct dwfind_site_options *options,
				    struct dwfind_explanation **explanation)
{
	struct explanation *whole;
	TRY_ALLOC(whole = calloc(1, sizeof(*whole)));
	struct dwfind_error *error = explain(target, text, options, whole);
	if (error)
		dwfind_explanation_free(&whole->shown);
	else
		*explanation = &whole->shown;
	return error;
}

void dwfind_explanation_free(struct dwfind_explanation *explanation)
{
	struct explanation *whole = (struct explanation *)explanation;
	if (!whole)
		return;
	vector_release(&whole->reasons.list);
	arena_release(&whole->reasons.arena);
	free(whole);
}
