/* Each instance with the source of its entry, each site, and what was left out. */
#include "explain/reasons.h"
#include "target/addresses.h"

#include <inttypes.h>

static const struct {
	const char *code;
	const char *words;
} ENTRY_WORDINGS[] = {
	[ENTRY_FROM_ENTRY_PC] = {"entry-pc", "DW_AT_entry_pc"},
	[ENTRY_FROM_LOW_PC] = {"low-pc", "its only range"},
	[ENTRY_FROM_FIRST_RANGE] = {"first-range", "its first range"},
	[ENTRY_FROM_SYMBOL] = {"symbol", "the symbol table"},
};

static struct dwfind_error *write_instance(const struct instance *instance, struct text *text)
{
	const struct function_die *host = instance->die && instance->die->is_inlined
						  ? function_parent(instance->tree, instance->die)
						  : NULL;
	if (instance->kind == INSTANCE_CONTINUATION)
		text_append(text, "a continuation");
	else
		text_append(text, instance->kind == INSTANCE_COPY ? "out of line" : "inlined");
	if (instance->symbol)
		text_printf(text, " as %s", instance->symbol->name);
	if (!host)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	const char *name;
	TRY(function_display_name(instance->tree, host, &arena, &name));
	text_printf(text, " in %s", name ?: "a function with no name");
	return NULL;
}

/* Starts a reason and its text. */
static struct dwfind_error *start_on_instance(const struct site_set *set,
					      const struct instance *instance,
					      struct dwfind_reason *reason, struct text *text)
{
	reason->address = address_for_display(set->image, instance->entry);
	reason->has_address = true;
	text_printf(text, "0x%" PRIx64 ": ", reason->address);
	TRY(write_instance(instance, text));
	if (instance->die && !instance->tree->unit->go) {
		reason->die = debuginfo_die_offset(instance->tree->unit->info, instance->die->id);
		reason->has_die = true;
		text_printf(text, " (DIE 0x%" PRIx64 ")", reason->die);
	}
	return NULL;
}

static struct dwfind_error *add_instance(const struct site_set *set,
					 const struct instance *instance, struct reasons *reasons)
{
	struct dwfind_reason reason = {.topic = DWFIND_TOPIC_INSTANCE,
				       .code = ENTRY_WORDINGS[instance->entry_source].code};
	AUTO_TEXT struct text text = {0};
	TRY(start_on_instance(set, instance, &reason, &text));
	text_printf(&text, "; entry from %s", ENTRY_WORDINGS[instance->entry_source].words);
	return reasons_add(reasons, reason, &text);
}

static struct dwfind_error *add_omission(const struct site_set *set,
					 const struct skipped_site *skipped,
					 struct reasons *reasons)
{
	struct dwfind_reason reason = {.topic = DWFIND_TOPIC_OMISSION, .code = "no-site"};
	AUTO_TEXT struct text text = {0};
	if (skipped->site.instance && !skipped->site.shown.branch)
		TRY(start_on_instance(set, skipped->site.instance, &reason, &text));
	else
		reason = start_on_site(reason.topic, reason.code, &skipped->site.shown, &text);
	text_printf(&text, ": %s", skipped->shown.message);
	return reasons_add(reasons, reason, &text);
}

struct dwfind_reason start_on_site(enum dwfind_topic topic, const char *code,
				   const struct dwfind_site *site, struct text *text)
{
	text_printf(text, "0x%" PRIx64, site->address);
	if (site->symbol)
		text_printf(text, " %s+%" PRIu64, site->symbol, site->offset);
	return (struct dwfind_reason){.topic = topic,
				      .code = code,
				      .file = site->file,
				      .line = site->line,
				      .address = site->address,
				      .has_address = true};
}

static struct dwfind_error *add_site(const struct site *site, const char *warning,
				     struct reasons *reasons)
{
	AUTO_TEXT struct text text = {0};
	struct dwfind_reason reason = start_on_site(DWFIND_TOPIC_SITE, "site", &site->shown, &text);
	if (site->chosen_by)
		text_printf(&text, ": chosen by %s", site->chosen_by);
	if (site->shown.branch)
		text_printf(&text, "; only when the branch is %s",
			    site->shown.branch == DWFIND_BRANCH_TAKEN ? "taken" : "not taken");
	for (const struct dwfind_note *note = site->shown.notes; note; note = note->next)
		text_printf(&text, "; %s", note->message);
	if (warning)
		text_printf(&text, "; %s", warning);
	return reasons_add(reasons, reason, &text);
}

static struct dwfind_error *add_refusal(const struct planned_site *planned, struct reasons *reasons)
{
	AUTO_TEXT struct text text = {0};
	struct dwfind_reason reason =
		start_on_site(DWFIND_TOPIC_OMISSION, "refused", &planned->site->shown, &text);
	text_printf(&text, " cannot be probed: %s", planned->refusal);
	return reasons_add(reasons, reason, &text);
}

struct dwfind_error *explain_sites(const struct plan *plan, struct reasons *reasons)
{
	const struct site_set *set = &plan->set;
	VECTOR_FOREACH(definition, &set->lookup.definitions) {
		VECTOR_FOREACH(instance, &definition->instances)
			TRY(add_instance(set, instance, reasons));
	}
	for (size_t i = 0; i < set->sites.count; i++)
		TRY(add_site(&set->sites.items[i],
			     i < plan->sites.count ? plan->sites.items[i].warning : NULL, reasons));
	VECTOR_FOREACH(skipped, &set->skipped)
		if (strcmp((*skipped)->shown.code, "refused") != 0)
			TRY(add_omission(set, *skipped, reasons));
	VECTOR_FOREACH(planned, &plan->sites) {
		if (planned->refusal)
			TRY(add_refusal(planned, reasons));
	}
	return NULL;
}
