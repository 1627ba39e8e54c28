#include "points/entries.h"

#include "base/map.h"
#include "base/text.h"
#include "points/flow_graph.h"
#include "points/inlined_entries.h"

enum {
	/*
	 * GCC's markers are seldom wrong, and checking them takes decoding the functions around
	 * them. That is done up to this much code.
	 */
	MOST_BYTES_CHECKED = 512 * 1024,
	/* Only a small function does without a prologue, so that a loop can start at its entry. */
	MOST_BYTES_WITHOUT_PROLOGUE = 512,
};

static const char *const entry_sources[] = {
	[ENTRY_FROM_ENTRY_PC] = "DW_AT_entry_pc",
	[ENTRY_FROM_LOW_PC] = "the start of its only range",
	[ENTRY_FROM_FIRST_RANGE] = "the start of its first range",
	[ENTRY_FROM_SYMBOL] = "its symbol",
};

struct entry recorded_entry(const struct instance *instance)
{
	bool is_at_symbol = instance->symbol && instance->symbol->address == instance->entry;
	return (struct entry){
		.instance = instance,
		.address = instance->entry + (is_at_symbol ? instance->symbol->local_entry : 0),
		.view = instance->die ? instance->die->entry_view : 0,
		.chosen_by = entry_sources[instance->entry_source],
	};
}

static uint64_t size_of(struct range_span ranges)
{
	uint64_t size = 0;
	VECTOR_FOREACH(range, &ranges)
		size += range->high - range->low;
	return size;
}

static struct dwfind_error *add_copy(const struct instance *instance, struct entries *entries)
{
	struct entry entry = recorded_entry(instance);
	const struct flow_graph *graph = NULL;
	if (instance->die && size_of(instance->ranges) <= MOST_BYTES_WITHOUT_PROLOGUE)
		TRY(function_flow_graph(instance->tree, instance->die, &graph));
	if (graph && flow_heads_loop(graph, graph->entry))
		entry.doubt = "the function jumps back to its first instruction, so the site also "
			      "fires for each round of that loop";
	return VECTOR_PUSH(&entries->taken, entry);
}

struct search {
	bool checks_markers;
	VECTOR(struct entries) by_host;
};

static void search_release(struct search *search)
{
	VECTOR_FOREACH(entries, &search->by_host)
		entries_release(entries);
	vector_release(&search->by_host);
}

static struct dwfind_error *search_host(void *data, const struct host *host, size_t index)
{
	const struct search *search = data;
	struct entries *entries = &search->by_host.items[index];
	VECTOR_FOREACH(at, &host->instances)
		if ((*at)->kind == INSTANCE_COPY)
			TRY(add_copy(*at, entries));
	return host_inlined_entries(host, search->checks_markers, entries);
}

static struct dwfind_error *search_hosts(const struct lookup *lookup,
					 const struct definition *definition,
					 struct entries *entries)
{
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	CLEANUP(search_release) struct search search = {0};
	uint64_t size = 0;
	VECTOR_FOREACH(host, &hosts.all) {
		TRY(VECTOR_PUSH(&search.by_host, (struct entries){0}));
		size += size_of(host->ranges);
	}
	search.checks_markers = size <= MOST_BYTES_CHECKED;
	TRY(hosts_visit(lookup, &hosts, search_host, &search));
	VECTOR_FOREACH(found, &search.by_host) {
		VECTOR_FOREACH(entry, &found->taken)
			TRY(VECTOR_PUSH(&entries->taken, *entry));
		VECTOR_FOREACH(omission, &found->omitted)
			TRY(VECTOR_PUSH(&entries->omitted, *omission));
	}
	return NULL;
}

/* Continuations, code that has no DIE, and the instances in units that could not be read. */
static struct dwfind_error *add_others(const struct definition *definition, struct entries *entries)
{
	AUTO_MAP struct map judged = {0};
	VECTOR_FOREACH(entry, &entries->taken)
		TRY(map_put(&judged, (uintptr_t)entry->instance, &judged));
	VECTOR_FOREACH(omission, &entries->omitted)
		TRY(map_put(&judged, (uintptr_t)omission->instance, &judged));
	VECTOR_FOREACH(instance, &definition->instances) {
		if (map_get(&judged, (uintptr_t)instance))
			continue;
		struct entry entry = recorded_entry(instance);
		if (instance->kind == INSTANCE_INLINED)
			entry.doubt = "the line table cannot be read, so the entry is unchecked";
		if (instance->kind != INSTANCE_CONTINUATION)
			TRY(VECTOR_PUSH(&entries->taken, entry));
		else
			TRY(VECTOR_PUSH(&entries->omitted,
					(struct omission){
						instance,
						"it continues a call that was entered elsewhere"}));
	}
	return NULL;
}

/* Where no trace of a function's start is left, the rest of it is better than nothing. */
static struct dwfind_error *take_remains(struct entries *entries)
{
	size_t kept = 0;
	VECTOR_FOREACH(omission, &entries->omitted) {
		const struct instance *instance = omission->instance;
		if (instance->symbol && strstr(instance->symbol->name, ".cold")) {
			entries->omitted.items[kept++] = *omission;
			continue;
		}
		struct entry entry = recorded_entry(instance);
		entry.doubt =
			instance->kind == INSTANCE_CONTINUATION
				? "only a part that was split off is left of the function, so "
				  "calls that return early are missed"
				: "no instruction is the copy's own, so the site may fire "
				  "without a call";
		TRY(VECTOR_PUSH(&entries->taken, entry));
	}
	entries->omitted.count = kept;
	return NULL;
}

static int by_address(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;
	return a->address != b->address ? ORDER(a->address, b->address)
					: ORDER(a->instance, b->instance);
}

static int by_instance(const void *left, const void *right)
{
	const struct entry *a = left;
	const struct entry *b = right;
	return a->instance != b->instance ? ORDER(a->instance, b->instance)
					  : ORDER(a->address, b->address);
}

/* The DIEs that several units have for one piece of code share an address too, but no tree. */
static void doubt_shared_addresses(entry_list *taken)
{
	VECTOR_SORT(taken, by_address);
	for (size_t i = 1; i < taken->count; i++) {
		struct entry *a = &taken->items[i - 1], *b = &taken->items[i];
		if (a->address == b->address && a->instance->tree == b->instance->tree &&
		    a->instance->kind == INSTANCE_INLINED && b->instance->kind == INSTANCE_INLINED)
			a->doubt = b->doubt =
				"several inlined calls start at this address, and the "
				"site fires once for them all";
	}
}

struct dwfind_error *definition_entries(const struct lookup *lookup,
					const struct definition *definition,
					struct entries *entries)
{
	TRY(search_hosts(lookup, definition, entries));
	TRY(add_others(definition, entries));
	if (entries->taken.count == 0)
		TRY(take_remains(entries));
	doubt_shared_addresses(&entries->taken);
	VECTOR_SORT(&entries->taken, by_instance);
	return NULL;
}

void entries_release(struct entries *entries)
{
	vector_release(&entries->taken);
	vector_release(&entries->omitted);
}
