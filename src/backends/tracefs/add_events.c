/* Adding events: all is planned first, and then written whole or not at all. */
#include "backends/tracefs/same_build.h"
#include "backends/tracefs/tracing.h"
#include "base/map.h"
#include "base/options.h"
#include "kernel/kernel_rules.h"
#include "probe/names.h"

#include <dwfind/probe.h>
#include <signal.h>
#include <string.h>

struct addition {
	struct dwfind_target *target;
	struct dwfind_tracefs_options options;
	struct tracefs_instance *tracing; /* NULL in a dry run that cannot reach tracefs. */
	struct event_list *list;
	VECTOR(const char *) fallbacks; /* One for each line. */
	struct map names;		/* Each "GROUP/EVENT" of the list. */
};

static void addition_release(struct addition *plan)
{
	tracing_release(&plan->tracing);
	event_list_release(&plan->list);
	vector_release(&plan->fallbacks);
	map_release(&plan->names);
}

static void probe_release(struct dwfind_probe **probe)
{
	dwfind_probe_free(*probe);
}

/* Gives "GROUP/EVENT". The kernel would add a line of a taken name to the event that has it. */
static struct dwfind_error *choose_name(struct addition *plan,
					const struct dwfind_definition *first, const char **name)
{
	AUTO_MAP struct map tried = {0};
	for (;;) {
		const char *event = first->event;
		TRY(name_claim(&tried, TRACEFS_MAX_EVENT_NAME, &plan->list->arena, &event));
		char *path = arena_printf(&plan->list->arena, "%s/%s", first->group, event);
		TRY_ALLOC(*name = path);
		bool is_planned = map_get_string(&plan->names, path);
		if (!is_planned &&
		    !(plan->tracing && tracing_has_event(plan->tracing, first->group, event)))
			return map_put_string(&plan->names, path, path);
		if (!plan->options.force)
			return error_suggest(
				error_new(DWFIND_ERROR_REFUSED,
					  "the event %s:%s %s, so nothing was added\n"
					  "name the new one with EVENT=POINT",
					  first->group, event,
					  is_planned ? "is defined twice" : "already exists"),
				REMEDY(FORCE, NULL));
	}
}

static struct dwfind_error *plan_line(struct addition *plan, const char *name,
				      const struct dwfind_definition *definition)
{
	struct arena *arena = &plan->list->arena;
	const char *line = arena_printf(arena, "%c:%s %s", definition->is_return ? 'r' : 'p', name,
					definition->body);
	TRY_ALLOC(line);
	TRY(event_list_add(plan->list, line, definition->is_uprobe));
	const char *fallback;
	TRY(fallback_place(target_image(plan->target, 0), definition->place,
			   definition->site->address, arena, &fallback));
	return VECTOR_PUSH(&plan->fallbacks, fallback);
}

static struct dwfind_error *add_to_plan(struct addition *plan, const char *text,
					const struct dwfind_site_options *options)
{
	CLEANUP(probe_release) struct dwfind_probe *probe = NULL;
	TRY(dwfind_define_probe(plan->target, text, options, &probe));
	const struct dwfind_definition *first = NULL;
	const char *name = NULL;
	for (size_t i = 0; i < probe->count; i++) {
		const struct dwfind_definition *definition = probe->items[i];
		if (!first || strcmp(first->event, definition->event) != 0 ||
		    strcmp(first->group, definition->group) != 0) {
			first = definition;
			TRY(choose_name(plan, first, &name));
		}
		TRY(plan_line(plan, name, definition));
	}
	return NULL;
}

/* Deletes the events of the first `count` lines, and says so in `cause`. */
static struct dwfind_error *undo(struct addition *plan, size_t count, struct dwfind_error *cause)
{
	bool is_clean = true;
	while (count > 0) {
		AUTO_ERROR struct dwfind_error *error =
			tracing_delete(plan->tracing, plan->list->events.items[--count]);
		if (error && !strstr(dwfind_error_message(cause), dwfind_error_message(error)))
			cause = error_add_line(cause, "an event is left behind: %s",
					       dwfind_error_message(error));
		is_clean = is_clean && !error;
	}
	return is_clean ? error_add_line(cause, "nothing was added") : cause;
}

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* A signal that is ignored, or that the caller blocks anyway, is no reason to stop. */
static bool is_interrupted(const sigset_t *blocked_by_caller)
{
	sigset_t pending;
	sigpending(&pending);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
		struct sigaction action;
		if (sigismember(&pending, ending_signals[i]) &&
		    !sigismember(blocked_by_caller, ending_signals[i]) &&
		    sigaction(ending_signals[i], NULL, &action) == 0 &&
		    action.sa_handler != SIG_IGN)
			return true;
	}
	return false;
}

static struct dwfind_error *write_lines(struct addition *plan, const sigset_t *blocked_by_caller)
{
	for (size_t i = 0; i < plan->list->events.count; i++) {
		struct dwfind_error *error =
			tracing_add(plan->tracing, plan->fallbacks.items[i], &plan->list->arena,
				    &plan->list->events.items[i]);
		if (error)
			return undo(plan, i, error);
		if (is_interrupted(blocked_by_caller))
			return undo(plan, i + 1, error_new(DWFIND_ERROR_REFUSED, "interrupted"));
	}
	return NULL;
}

static struct dwfind_error *carry_out(struct addition *plan)
{
	sigset_t held, before;
	sigemptyset(&held);
	for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
		sigaddset(&held, ending_signals[i]);
	pthread_sigmask(SIG_BLOCK, &held, &before);
	struct dwfind_error *error = write_lines(plan, &before);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return error;
}

static struct dwfind_error *reach_tracefs(struct addition *plan)
{
	AUTO_ERROR struct dwfind_error *error = tracing_open(&plan->tracing);
	if (!error || !plan->options.dry_run || dwfind_error_code(error) != DWFIND_ERROR_REFUSED)
		return TAKE(error);
	context_note(target_context(plan->target),
		     "tracefs is out of reach, so it is not known which event names are taken");
	return NULL;
}

struct dwfind_error *dwfind_add_events(struct dwfind_target *target, const char *const *probes,
				       size_t count, const struct dwfind_site_options *site_options,
				       const struct dwfind_tracefs_options *options,
				       struct dwfind_events **added)
{
	CLEANUP(addition_release) struct addition plan = {.target = target};
	unsigned long shortages = dwfind_memory_shortages();
	TRY(OPTIONS_READ(&plan.options, options));
	TRY(event_list_new(&plan.list));
	TRY(require_running_build(target));
	TRY(reach_tracefs(&plan));
	struct kernel_profile running =
		plan.tracing ? tracing_profile(plan.tracing) : (struct kernel_profile){0};
	for (size_t i = 0; i < target_image_count(target); i++)
		TRY(kernel_profile_assume(target_image(target, i), running));
	for (size_t i = 0; i < count; i++)
		TRY(add_to_plan(&plan, probes[i], site_options));
	if (dwfind_memory_shortages() != shortages)
		return error_no_memory();
	if (!plan.options.dry_run)
		TRY(carry_out(&plan));
	*added = event_list_publish(&plan.list);
	return NULL;
}
