#include "points/entry/entries.h"

#include "base/map.h"
#include "base/symbol_spelling.h"
#include "points/entry/entry_loops.h"
#include "points/entry/inlined_entries.h"

static const char *const entry_sources[] = {
	[ENTRY_FROM_ENTRY_PC] = "DW_AT_entry_pc",
	[ENTRY_FROM_LOW_PC] = "the start of its only range",
	[ENTRY_FROM_FIRST_RANGE] = "the start of its first range",
	[ENTRY_FROM_SYMBOL] = "its symbol",
};

struct site recorded_entry(const struct instance *instance)
{
	bool is_at_symbol = instance->symbol && instance->symbol->address == instance->entry;
	return (struct site){
		.instance = instance,
		.address = instance->entry + (is_at_symbol ? instance->symbol->local_entry : 0),
		.view = instance->die ? instance->die->entry_view : 0,
		.chosen_by = entry_sources[instance->entry_source],
	};
}

typedef VECTOR(struct entries) entries_list;

static void entries_list_release(entries_list *list)
{
	VECTOR_FOREACH(entries, list)
		entries_release(entries);
	vector_release(list);
}

static struct dwfind_error *search_host(void *by_host, const struct host *host, size_t index)
{
	struct entries *entries = &((entries_list *)by_host)->items[index];
	const struct instance *outermost = host->instances.items[0];
	if (outermost->kind == INSTANCE_COPY) {
		struct site entry = recorded_entry(outermost);
		TRY(entry_heed_loops(host, &entry));
		TRY(VECTOR_PUSH(&entries->taken, entry));
	}
	return host_inlined_entries(host, entries);
}

static struct dwfind_error *search_hosts(struct site_set *set, const struct definition *definition,
					 struct entries *entries)
{
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	CLEANUP(entries_list_release) entries_list by_host = {0};
	while (by_host.count < hosts.all.count)
		TRY(VECTOR_PUSH(&by_host, (struct entries){0}));
	TRY(hosts_visit(set, &hosts, search_host, &by_host));
	VECTOR_FOREACH(found, &by_host) {
		VECTOR_FOREACH(entry, &found->taken)
			TRY(VECTOR_PUSH(&entries->taken, *entry));
		VECTOR_FOREACH(omission, &found->omitted)
			TRY(VECTOR_PUSH(&entries->omitted, *omission));
	}
	return NULL;
}

/* Continuations, code that has no DIE, and the instances in units that could not be read. */
static struct dwfind_error *add_others(struct image *image, const struct definition *definition,
				       struct entries *entries)
{
	AUTO_MAP struct map judged = {0};
	VECTOR_FOREACH(entry, &entries->taken)
		TRY(map_put(&judged, (uintptr_t)entry->instance, &judged));
	VECTOR_FOREACH(omission, &entries->omitted)
		TRY(map_put(&judged, (uintptr_t)omission->instance, &judged));
	VECTOR_FOREACH(instance, &definition->instances) {
		if (map_get(&judged, (uintptr_t)instance))
			continue;
		struct site entry = recorded_entry(instance);
		if (instance->kind == INSTANCE_INLINED)
			entry.doubt = "the line table cannot be read, so the entry is unchecked";
		else if (instance->symbol)
			TRY(symbol_entry_heed_loops(image, &entry));
		if (instance->kind != INSTANCE_CONTINUATION)
			TRY(VECTOR_PUSH(&entries->taken, entry));
		else
			TRY(VECTOR_PUSH(&entries->omitted,
					(struct omission){
						instance, "continuation",
						"it continues a call that was entered elsewhere"}));
	}
	return NULL;
}

static const char *doubt_of_remains(const struct instance *instance)
{
	if (instance->is_moved_body)
		return "only the body that was moved out of the function is left, which runs each "
		       "time that a call is resumed";
	if (instance->kind == INSTANCE_CONTINUATION)
		return "only a part that was split off is left of the function, so calls that "
		       "return early are missed";
	return "no instruction is the copy's own, so the site may fire without a call";
}

/* Where no trace of a function's start is left, the rest of it is better than nothing. */
static struct dwfind_error *take_remains(struct entries *entries)
{
	size_t kept = 0;
	VECTOR_FOREACH(omission, &entries->omitted) {
		const struct instance *instance = omission->instance;
		if (instance->symbol && is_cold_symbol(instance->symbol->name)) {
			entries->omitted.items[kept++] = *omission;
			continue;
		}
		struct site entry = recorded_entry(instance);
		entry.doubt = doubt_of_remains(instance);
		TRY(VECTOR_PUSH(&entries->taken, entry));
	}
	entries->omitted.count = kept;
	return NULL;
}

static int by_instance(const void *left, const void *right)
{
	const struct site *a = left;
	const struct site *b = right;
	return a->instance != b->instance ? ORDER(a->instance, b->instance)
					  : ORDER(a->address, b->address);
}

struct dwfind_error *definition_entries(struct site_set *set, const struct definition *definition,
					struct entries *entries)
{
	TRY(search_hosts(set, definition, entries));
	TRY(add_others(set->image, definition, entries));
	if (entries->taken.count == 0)
		TRY(take_remains(entries));
	VECTOR_SORT(&entries->taken, by_instance);
	VECTOR_FOREACH(site, &entries->taken) {
		site->is_entry = true;
		site->line = definition->decl_line;
		site->file = definition->file;
		site->tree = site->instance->tree;
		site->die = site->instance->die;
		site->definition = definition;
	}
	return NULL;
}

void entries_release(struct entries *entries)
{
	vector_release(&entries->taken);
	vector_release(&entries->omitted);
}
