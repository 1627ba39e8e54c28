/* An ELF file, through every action. The queries suit testdata/damage/sample.c. */
#include "harness.h"

#include <dwfind/check.h>
#include <dwfind/die.h>
#include <dwfind/functions.h>
#include <dwfind/markers.h>
#include <dwfind/records.h>
#include <dwfind/variables.h>
#include <dwfind/why.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	return mutate_in_place(data, size, max_size, seed);
}

static void ask_functions(struct dwfind_target *target)
{
	struct dwfind_functions *functions;
	if (!succeeds(dwfind_list_functions(target, NULL, &functions)))
		return;
	for (size_t i = 0; i < functions->count; i++) {
		touch(functions->items[i]->name);
		touch(functions->items[i]->file);
	}
	dwfind_functions_free(functions);
}

static void ask_markers(struct dwfind_target *target)
{
	struct dwfind_markers *markers;
	if (!succeeds(dwfind_list_markers(target, NULL, &markers)))
		return;
	ask_probe(target, markers->items[0]->point);
	dwfind_markers_free(markers);
}

static void ask_variables(struct dwfind_target *target, const char *point)
{
	struct dwfind_variable_options options = DWFIND_VARIABLE_OPTIONS;
	options.with_globals = options.with_ranges = true;
	struct dwfind_scopes *scopes;
	if (!succeeds(dwfind_list_variables(target, point, &options, &scopes)))
		return;
	for (size_t i = 0; i < scopes->count; i++) {
		const struct dwfind_variable *variable = scopes->items[i]->variables;
		for (; variable; variable = variable->next) {
			touch(variable->name);
			touch(variable->type);
		}
	}
	dwfind_scopes_free(scopes);
}

static void ask_dies(struct dwfind_target *target, const char *function)
{
	struct dwfind_dies *dies;
	if (!succeeds(dwfind_find_dies(target, function, &dies)))
		return;
	for (size_t i = 0; i < dies->count; i++)
		touch(dies->items[i]->name);
	dwfind_dies_free(dies);
}

static void ask_why(struct dwfind_target *target, const char *probe)
{
	struct dwfind_explanation *explanation;
	if (succeeds(dwfind_explain(target, probe, NULL, &explanation)))
		dwfind_explanation_free(explanation);
}

static void touch_report(void *data, const struct dwfind_report *report,
			 const struct dwfind_error *error)
{
	(void)data;
	for (size_t i = 0; !error && i < report->count; i++) {
		touch(report->items[i]->message);
		touch(report->items[i]->function);
		touch(report->items[i]->producer);
	}
}

static void ask_records(struct dwfind_target *target, const char *section, uint64_t offset)
{
	unsigned all = DWFIND_RECORDS_DETAILS | DWFIND_RECORDS_GLOBAL | DWFIND_RECORDS_LOCALS;
	struct dwfind_records *records;
	if (!succeeds(dwfind_read_records(target, section, offset, all, &records)))
		return;
	for (const struct dwfind_recorded_frame *each = records->frames; each; each = each->next) {
		touch(each->linkage_name);
		touch(each->place->directory);
	}
	for (const struct dwfind_recorded_symbol *each = records->symbols; each; each = each->next)
		touch(each->file);
	for (const struct dwfind_recorded_variable *each = records->variables; each;
	     each = each->next)
		touch(each->declaration->file);
	dwfind_records_free(records);
}

static void ask_everything(struct dwfind_target *target)
{
	ask_lines(target, "visit");
	ask_lines(target, "sample.h");
	ask_sites(target, "scale");
	ask_sites(target, "Bin::fill(const char *)");
	ask_sites(target, "other+4");
	ask_sites(target, "leaf%return");
	ask_probe(target, "weigh $vars");
	ask_probe(target,
		  "visit node->next->kind node->grid[1][2] node->name:string pair.right sink");
	ask_variables(target, "leaf:4");
	ask_markers(target);
	ask_functions(target);
	ask_address(target, "other+8");
	ask_records(target, ".text", 0x48);
	ask_records(target, ".bss", 0);
	ask_cfi(target, "visit");
	ask_dies(target, "weigh");
	ask_why(target, "leaf node");
	ask_why(target, "visti");
	succeeds(dwfind_check_target(target, NULL, touch_report, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ask_of_image((struct bytes){data, size}, ask_everything);
	return 0;
}
