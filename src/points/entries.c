#include "points/entries.h"

static const char *const entry_sources[] = {
	[ENTRY_FROM_ENTRY_PC] = "DW_AT_entry_pc",
	[ENTRY_FROM_LOW_PC] = "the start of its only range",
	[ENTRY_FROM_FIRST_RANGE] = "the start of its first range",
	[ENTRY_FROM_SYMBOL] = "its symbol",
};

struct dwfind_error *definition_entries(const struct lookup *lookup,
					const struct definition *definition,
					struct entries *entries)
{
	(void)lookup;
	VECTOR_FOREACH(instance, &definition->instances) {
		if (instance->kind == INSTANCE_CONTINUATION) {
			TRY(VECTOR_PUSH(&entries->omitted,
					(struct omission){
						instance,
						"it continues a call that was entered elsewhere"}));
			continue;
		}
		struct entry entry = {
			.instance = instance,
			.address = instance->entry +
				   (instance->symbol ? instance->symbol->local_entry : 0),
			.view = instance->die ? instance->die->entry_view : 0,
			.chosen_by = entry_sources[instance->entry_source],
		};
		TRY(VECTOR_PUSH(&entries->taken, entry));
	}
	return NULL;
}

void entries_release(struct entries *entries)
{
	vector_release(&entries->taken);
	vector_release(&entries->omitted);
}
