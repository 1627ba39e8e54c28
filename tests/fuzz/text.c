/* The parsers of text. The first byte of an input chooses one, and the rest is its text. */
#include "address/logs/log_line.h"
#include "address/logs/report_frames.h"
#include "backends/trace/condition.h"
#include "base/demangle.h"
#include "base/filter.h"
#include "find/names/go_names.h"
#include "find/names/name_paths.h"
#include "find/names/type_spelling.h"
#include "harness.h"
#include "probe/marker_arguments.h"
#include "source/expressions.h"
#include "source/extent.h"
#include "stack/jit_map.h"
#include "target/process_files.h"
#include "target/target.h"

#include <dwfind/logs.h>
#include <dwfind/records.h>
#include <dwfind/trace.h>

enum {
	DECLARATION_LINES = 4,
};

static struct dwfind_target *program, *arm64_program, *module, *arm64_module;

static void read_point(char *text)
{
	ask_sites(program, text);
}

static void read_lines(char *text)
{
	ask_lines(program, text);
}

static void read_probe(char *text)
{
	ask_probe(program, text);
}

/* Only plans it, which needs no tracefs. */
static void read_trace(char *text)
{
	struct dwfind_trace *trace;
	struct dwfind_events *events;
	require(dwfind_trace_new(target_context(program), NULL, &trace));
	if (succeeds(
		    dwfind_trace_add(trace, program, text, (const char *[]){"main", NULL}, NULL)) &&
	    succeeds(dwfind_trace_events(trace, &events)))
		dwfind_events_free(events);
	dwfind_trace_close(trace);
}

static void read_condition(char *text)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR request_list requests = {0};
	struct condition_node *condition;
	if (!succeeds(condition_parse(text, text, &arena, &requests, &condition)))
		return;
	const struct dwfind_shown **values =
		ARENA_NEW(&arena, const struct dwfind_shown *, requests.count);
	if (values)
		condition_test(condition, values);
}

static void read_filter(char *text)
{
	AUTO_ARENA struct arena arena = {0};
	const struct filter *filter;
	if (!succeeds(filter_parse(text, &arena, &filter)))
		return;
	filter_passes(filter, text);
	filter_passes_qualified(filter, "probe_libc:malloc");
}

/* A name as it is typed, and on the next line one as it is recorded. */
static void read_names(char *text)
{
	const char *typed = strsep(&text, "\n"), *recorded = text ? text : typed;
	struct name_parts parts;
	name_split(slice_of(typed), &parts);
	path_means(&parts, recorded);
	go_name_means(typed, recorded);
	const char *typed_list = strchr(typed, '('), *recorded_list = strchr(recorded, '(');
	if (typed_list && recorded_list)
		types_match(slice_of(typed_list), slice_of(recorded_list));
}

static void read_symbol(char *text)
{
	free(demangle(text, DEMANGLE_NAME));
	free(demangle(text, DEMANGLE_SIGNATURE));
	free(dwfind_demangle(text, DWFIND_DEMANGLER_GNU));
	free(dwfind_demangle(text, DWFIND_DEMANGLER_LLVM));
}

static void read_address(char *text)
{
	ask_address(program, text);
	ask_cfi(module, text);
}

static void read_oops(char *text)
{
	AUTO_FREE char *copy = strdup(text);
	ask_oops(module, text);
	if (copy)
		ask_oops(arm64_module, copy);
}

/* A report names files to open, so only lines that name the sample get past the parser. */
static bool names_only_sample(const char *given)
{
	AUTO_LOG_LINE struct log_line line = {0};
	require(log_line_read(given, &line));
	LOG_LINE_FOREACH(record, &line)
		for (struct report_frame frame = {0}; report_next_frame(record, &frame);)
			if (frame.longer_file.start ||
			    frame.file.end != skip_text(frame.file.start, "g++"))
				return false;
	return true;
}

static void read_report(char *text)
{
	struct dwfind_symbolizer *symbolizer;
	require(dwfind_symbolizer_new(target_context(program), &symbolizer));
	require(dwfind_symbolizer_add_file(symbolizer, "debuginfo/g++"));
	for (const char *line; (line = strsep(&text, "\n"));) {
		struct dwfind_addresses *addresses;
		if (names_only_sample(line) &&
		    succeeds(dwfind_symbolizer_read(symbolizer, line, &addresses)))
			dwfind_addresses_free(addresses);
	}
	dwfind_symbolizer_free(symbolizer);
}

static void read_statements(const struct source_text *source, const struct source_clues *clues)
{
	const char *body = function_body(source, clues);
	const uint32_t compiled[] = {clues->decl_line, clues->last_code_line + 1};
	struct statement_graph graph = {0};
	if (body)
		succeeds(statement_graph_read(
			source, body, (struct line_set){compiled, COUNT_OF(compiled)}, &graph));
	for (uint32_t i = 0; i < graph.statements.count; i++) {
		statement_at(&graph, graph.statements.items[i].line, i % 8);
		statement_comparison(&graph, i);
		statement_may_give(&graph, i, 0);
	}
	statement_graph_release(&graph);
}

static void read_source(char *text)
{
	const char *path = input_file_of((struct bytes){(uint8_t *)text, strlen(text)}).path;
	for (enum source_language language = 0; language <= LANGUAGE_BRACELESS; language++) {
		struct source_text *source;
		require(source_text_read(path, language, &source));
		for (uint32_t line = 0; line < DECLARATION_LINES; line++) {
			struct source_clues clues = {.word = "f",
						     .word_length = 1,
						     .decl_line = line,
						     .last_code_line = 2 * line};
			function_end_line(source, &clues);
			read_statements(source, &clues);
		}
		source_text_free(source);
	}
}

static void read_operands(char *text)
{
	const struct marker marker = {.provider = "shop", .name = "sale", .arguments = text};
	AUTO_ARENA struct arena arena = {0};
	struct marker_arguments arguments;
	succeeds(marker_arguments(target_image(program, 0), &marker, &arena, &arguments));
	succeeds(marker_arguments(target_image(arm64_program, 0), &marker, &arena, &arguments));
}

static void read_jit_map(char *text)
{
	CLEANUP(jit_map_release) struct jit_map map = {0};
	struct jit_symbol symbol;
	size_t bad_lines;
	require(jit_map_parse(text, &map, &bad_lines));
	VECTOR_FOREACH(range, &map.ranges) {
		if (!jit_map_find(&map, range->high - 1, &symbol))
			abort();
		touch(symbol.name);
		touch(symbol.earlier_name);
	}
}

static void read_process_maps(char *text)
{
	AUTO_VECTOR process_mapping_list mappings = {0};
	require(process_parse_maps(text, &mappings));
	VECTOR_FOREACH(mapping, &mappings) {
		struct mapped_range code;
		touch(mapping->key);
		touch(mapping->shown_path);
		find_moved_code(target_image(program, 0), mappings.items->range,
				(struct range){mapping->range.start, mapping->range.end}, &code);
	}
}

/* A context remembers its messages, so one that outlives the inputs must have no handler. */
static void open_targets(void)
{
	struct dwfind_context *context = new_context();
	dwfind_context_on_message(context, NULL, NULL);
	require(dwfind_target_open(context, "debuginfo/g++", &program));
	require(dwfind_target_open(context, "debuginfo/aarch64", &arm64_program));
	require(dwfind_target_open(context, "debuginfo/sample.ko", &module));
	require(dwfind_target_open(context, "arm64.ko", &arm64_module));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const readers[])(char *text) = {
		['A'] = read_address,	['D'] = read_probe,    ['F'] = read_filter,
		['L'] = read_lines,	['M'] = read_operands, ['N'] = read_names,
		['O'] = read_oops,	['P'] = read_point,    ['S'] = read_source,
		['C'] = read_condition, ['T'] = read_trace,    ['Z'] = read_symbol,
		['R'] = read_report,	['J'] = read_jit_map,  ['X'] = read_process_maps,
	};
	if (size == 0 || data[0] >= COUNT_OF(readers) || !readers[data[0]])
		return 0;
	if (!program)
		open_targets();
	AUTO_FREE char *text = strndup((const char *)data + 1, size - 1);
	if (text)
		readers[data[0]](text);
	return 0;
}
