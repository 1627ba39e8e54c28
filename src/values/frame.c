#include "values/frame.h"

#include "base/text.h"
#include "code/dominators.h"
#include "dwarf/lines.h"
#include "dwarf/producer.h"
#include "functions/function_graph.h"
#include "target/symbols.h"

#include <dwarf.h>

enum {
	MAX_LANDING_PAD = 32, /* Bytes of endbr or bti, padding and tracing hooks at an entry. */
};

struct dwfind_error *frame_init(const struct function_tree *tree,
				const struct function_die *function, uint64_t address,
				uint16_t view, struct frame *frame)
{
	struct debuginfo *info = tree->unit->info;
	struct image *image = debuginfo_image(info);
	const struct function_die *outer = function_outermost(tree, function);
	*frame = (struct frame){.image = image,
				.arch = image_arch(image),
				.tree = tree,
				.function = function,
				.outer = outer,
				.entry = address,
				.address = address,
				.view = view};
	if (!frame->arch)
		return error_new(DWFIND_ERROR_REFUSED,
				 "cannot locate variables in %s: its machine is not supported",
				 image_path(image));

	struct range_span ranges = function_ranges(tree, outer);
	if (ranges.count)
		frame->entry = outer->has_entry_pc ? outer->entry_pc : ranges.items[0].low;
	TRY(debuginfo_die(info, function->id, &frame->function_die));
	return debuginfo_die(info, outer->id, &frame->outer_die);
}

Dwarf_Die frame_declaring_unit(const struct frame *frame)
{
	Dwarf_Die function = frame->function_die, root = function;
	Dwarf_Attribute name;
	dwarf_cu_die(dwarf_attr_integrate(&function, DW_AT_name, &name) ? name.cu : function.cu,
		     &root, NULL, NULL, NULL, NULL, NULL, NULL);
	return root;
}

static const struct symbol *entry_symbol(const struct frame *frame)
{
	const struct symbols *symbols;
	AUTO_ERROR struct dwfind_error *error = image_symbols(frame->image, &symbols);
	if (error)
		return NULL;
	struct symbol_span found = symbols_starting_at(symbols, frame->entry);
	return found.count ? found.items : NULL;
}

/* Where every call passes: on ppc64, that is after the code which sets up the TOC pointer. */
static uint64_t local_entry(const struct frame *frame)
{
	const struct symbol *symbol = entry_symbol(frame);
	return frame->entry + (symbol ? symbol->local_entry : 0);
}

bool frame_passes_once(const struct frame *frame, uint64_t address)
{
	const struct function_graph *graph = NULL;
	AUTO_ERROR struct dwfind_error *error = function_graph(frame->tree, frame->outer, &graph);
	if (error || !graph)
		return !error;
	uint32_t entry = flow_node_at(&graph->flow, local_entry(frame));
	uint32_t node = flow_node_at(&graph->flow, address);
	bool is_paired = false;
	if (entry != NO_NODE && node != NO_NODE)
		error = flow_run_in_pairs(&graph->flow, entry, node, &is_paired);
	return !error && is_paired;
}

/* A kernel function that starts with a call calls __fentry__, which keeps every argument. */
static bool keeps_arguments(const struct frame *frame, const struct instruction *instruction)
{
	if (instruction->flow == FLOW_CALL)
		return image_kind(frame->image) != IMAGE_PROGRAM && instruction->callee;
	return instruction->flow == FLOW_NOP || instruction->operation == OPERATION_LANDING_PAD;
}

bool frame_is_at_entry(const struct frame *frame)
{
	if (frame->address == frame->entry)
		return true;
	if (frame->address - frame->entry > MAX_LANDING_PAD)
		return false;
	uint64_t start = local_entry(frame);
	if (frame->address <= start)
		return true;

	AUTO_CODE_READER struct code_reader reader = {0};
	AUTO_ERROR struct dwfind_error *error = code_reader_open(
		&reader, frame->image, (struct range){start, frame->address}, DECODE_FLOW);
	const struct instruction *next = &reader.instruction;
	bool has_called = false;
	while (!error && code_reader_next(&reader)) {
		if (!keeps_arguments(frame, next) || (has_called && next->flow == FLOW_CALL))
			return false;
		has_called |= next->flow == FLOW_CALL;
	}
	return !error && !code_reader_is_stuck(&reader) && frame_passes_once(frame, frame->address);
}

struct dwfind_error *frame_body_start(const struct frame *frame, uint64_t *address)
{
	*address = frame->entry;
	uint64_t end = frame->entry;
	struct range_span ranges = function_ranges(frame->tree, frame->outer);
	VECTOR_FOREACH(range, &ranges) {
		if (range_holds(*range, frame->entry))
			end = range->high;
	}

	const struct line_table *table;
	TRY(unit_lines(frame->tree->unit, &table));
	struct line_span rows = line_rows_between(table, frame->entry, end);
	uint64_t start = local_entry(frame);
	VECTOR_FOREACH(row, &rows) {
		if (row->ends_prologue) {
			*address = row->address;
			break;
		}
		/* GCC marks no row, but starts its second one after the spills. */
		if (*address == frame->entry && row->address > start && row->is_statement)
			*address = row->address;
	}
	return NULL;
}

bool frame_is_known_optimised(const struct frame *frame)
{
	if (producer_is_gnu(frame->tree->producer))
		return producer_records_optimising(frame->tree->producer);
	/* clang describes calls only when it optimises; GCC always does. */
	Dwarf_Die die = frame->outer_die;
	return dwarf_hasattr(&die, DW_AT_call_all_calls) ||
	       dwarf_hasattr(&die, DW_AT_GNU_all_call_sites);
}

static bool is_c_or_cxx(const struct frame *frame)
{
	const char *producer = frame->tree->producer ?: "";
	return frame->tree->language != DW_LANG_Rust &&
	       (starts_with(producer, "GNU C") || strstr(producer, "clang"));
}

static bool claims_convention(const struct frame *frame)
{
	Dwarf_Die die = frame->outer_die;
	return frame->function == frame->outer && is_c_or_cxx(frame) &&
	       !dwarf_hasattr(&die, DW_AT_calling_convention);
}

static bool has_unseen_callers(const struct frame *frame)
{
	const struct symbol *symbol = entry_symbol(frame);
	return !frame_is_known_optimised(frame) || (symbol && symbol->is_global);
}

bool frame_follows_convention(const struct frame *frame)
{
	Dwarf_Die die = frame->outer_die;
	return claims_convention(frame) && !dwarf_hasattr(&die, DW_AT_abstract_origin) &&
	       has_unseen_callers(frame);
}

bool frame_returns_by_convention(const struct frame *frame)
{
	if (!claims_convention(frame))
		return false;
	const struct symbol *symbol = entry_symbol(frame);
	return producer_is_gnu(frame->tree->producer) ? symbol && !strchr(symbol->name, '.')
						      : has_unseen_callers(frame);
}
