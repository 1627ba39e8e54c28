#include "backends/trace/events.h"

#include "backends/trace/fields.h"
#include "backends/trace/filter.h"
#include "backends/trace/layout.h"

#include <tracefs.h>

enum {
	/* By default, a kretprobe misses returns once about ten threads sleep in its function. */
	MAX_ACTIVE_RETURNS = 512,
	MAX_STEM = 40,
	FALLBACK_ROOM = 32, /* For the longer place that a name which is not unique calls for. */
};

static struct dwfind_error *take_site(struct trace_events *events, struct traced_site *site)
{
	bool is_return = site->plan->request.point.kind == POINT_RETURN;
	const char *key = arena_printf(&events->arena, "%d %s", is_return, site->place);
	TRY_ALLOC(key);
	struct trace_event *event = map_get_string(&events->by_place, key);
	if (!event) {
		TRY_ALLOC(event = ARENA_NEW(&events->arena, struct trace_event, 1));
		event->is_return = is_return;
		TRY(VECTOR_PUSH(&events->all, event));
		TRY(map_put_string(&events->by_place, key, event));
	}
	TRY(VECTOR_PUSH(&event->sites, site));
	struct traced_site **slot = &event->sites.items[event->sites.count - 1];
	for (; slot > event->sites.items && slot[-1]->role > site->role; slot--)
		slot[0] = slot[-1];
	*slot = site;
	return NULL;
}

struct dwfind_error *events_take_sites(struct trace_events *events, struct traced_probe *probe)
{
	VECTOR_FOREACH(site, &probe->sites)
		TRY(take_site(events, site));
	return NULL;
}

/* Where room is short, what decides about a hit gets it before what is only shown. */
static struct dwfind_error *add_fields(const struct trace_event *event, struct fields *fields)
{
	VECTOR_FOREACH(item, &event->sites) {
		struct traced_site *site = *item;
		const struct dwfind_term *terms[] = {site->branch, site->goroutine, site->frame,
						     site->number};
		site->fields = fields;
		for (size_t i = 0; i < COUNT_OF(terms); i++)
			if (terms[i])
				TRY(fields_add_term(fields, terms[i]));
	}
	for (int is_shown = 0; is_shown <= 1; is_shown++) {
		VECTOR_FOREACH(item, &event->sites) {
			VECTOR_FOREACH(each, &(*item)->values) {
				if (!each->value ||
				    traced_value_is_shown((*item)->probe, each) != is_shown)
					continue;
				/* A filter needs the number in a field by itself. */
				if (!is_shown && each->value->reached)
					TRY(fields_add_term(fields, each->value->reached));
				TRY(fields_add_view(fields, each->value->view));
			}
		}
	}
	return NULL;
}

static const char *join_filters(const struct trace_event *event, struct arena *arena)
{
	const char *joined = NULL;
	VECTOR_FOREACH(site, &event->sites) {
		const char *own = site_filter(*site, arena);
		joined = own && joined ? arena_printf(arena, "%s || %s", joined, own) : own;
		if (!joined)
			break;
	}
	return joined;
}

static struct dwfind_error *define(struct trace_events *events, size_t index,
				   const struct trace_instance *instance)
{
	struct trace_event *event = events->all.items[index];
	const struct traced_site *first = event->sites.items[0];
	struct image *image = first->plan->set.image;
	bool is_uprobe = image_kind(image) == IMAGE_PROGRAM;
	AUTO_TEXT struct text line = {0};
	text_append(&line, event->is_return ? "r" : "p");
	if (event->is_return && !is_uprobe)
		text_printf(&line, "%d", MAX_ACTIVE_RETURNS);
	text_printf(&line, ":%s/%.*s_%zu_%s %s", instance->name, MAX_STEM, first->event, index,
		    instance->tag, first->place);

	size_t used = line.bytes.count + FALLBACK_ROOM;
	struct fields *fields;
	TRY(fields_create(&first->plan->source, first->site,
			  used < TRACEFS_MAX_LINE ? TRACEFS_MAX_LINE - used : 0, &fields));
	TRY(add_fields(event, fields));
	if (!fields_write(fields, &line))
		context_warn(image_context(image),
			     "the values of %s do not all fit in an event, so some show as missing",
			     first->event);
	TRY_ALLOC(!line.failed);
	TRY(event_parse(text_string(&line), is_uprobe, &events->arena, &event->definition));
	event->filter = join_filters(event, &events->arena);
	if (event->filter)
		context_detail(image_context(image), "filter at %s: %s", first->place,
			       event->filter);
	return NULL;
}

struct dwfind_error *events_define(struct trace_events *events,
				   const struct trace_instance *instance)
{
	for (size_t i = 0; i < events->all.count; i++)
		TRY(define(events, i, instance));
	return NULL;
}

static struct dwfind_error *add(struct trace_events *events, struct trace_event *event,
				const struct trace_instance *instance)
{
	const struct traced_site *first = event->sites.items[0];
	const char *fallback;
	TRY(fallback_place(first->plan->set.image, first->place, first->site->address,
			   &events->arena, &fallback));
	TRY(tracing_add(instance->top, fallback, &events->arena, &event->definition));

	const char *name = event->definition->name;
	struct layout layout;
	TRY(layout_read(instance, instance->name, name, (const char *[]){"f0", NULL, NULL},
			&layout));
	VECTOR_FOREACH(site, &event->sites)
		(*site)->fields_start = layout.fields[0].offset;
	if (event->filter && tracefs_event_file_write(instance->own, instance->name, name, "filter",
						      event->filter) < 0)
		context_detail(image_context(first->plan->set.image),
			       "the kernel refused the filter at %s, so it is tested here",
			       first->place);
	return map_put(&events->by_type, layout.type, event);
}

/* Nothing is recorded until all are on, or a call could lack some of its hits. */
struct dwfind_error *events_arm(struct trace_events *events, const struct trace_instance *instance,
				const volatile sig_atomic_t *is_stopped)
{
	for (size_t i = 0; i < events->all.count && !*is_stopped; i++)
		TRY(add(events, events->all.items[i], instance));
	instance_turn_off(instance);
	for (size_t i = 0; i < events->all.count && !*is_stopped; i++) {
		const struct dwfind_event *event = events->all.items[i]->definition;
		if (tracefs_event_file_write(instance->own, event->group, event->name, "enable",
					     "1") < 0)
			return error_new(DWFIND_ERROR_REFUSED,
					 "the kernel cannot arm the probe at %s: %m", event->place);
	}
	return NULL;
}

void events_release(struct trace_events *events)
{
	VECTOR_FOREACH(event, &events->all)
		vector_release(&(*event)->sites);
	vector_release(&events->all);
	map_release(&events->by_place);
	map_release(&events->by_type);
	arena_release(&events->arena);
}
