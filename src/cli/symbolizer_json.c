/* The answers of llvm-symbolizer in JSON. Its keys are sorted, and what is unknown is "". */
#include "symbolizer.h"

static void record_hex_or_empty(json_object *record, const char *key, bool is_known, uint64_t value)
{
	if (is_known)
		record_hex(record, key, value);
	else
		record_string(record, key, "");
}

static void add_frame(void *frames, const struct symbolizer_frame *frame, bool is_first)
{
	(void)is_first;
	json_object *record = array_add_record(frames);
	record_number(record, "Column", frame->column);
	record_number(record, "Discriminator", frame->discriminator);
	record_string(record, "FileName", frame->file ?: "");
	record_string(record, "FunctionName", frame->function ?: "");
	record_number(record, "Line", frame->line);
	record_hex_or_empty(record, "StartAddress", frame->has_start, frame->start);
	record_string(record, "StartFileName", frame->start_file ?: "");
	record_number(record, "StartLine", frame->start_line);
}

static void record_global(json_object *record, const struct symbolizer_answer *answer)
{
	const struct dwfind_recorded_symbol *symbol = answer->symbol;
	AUTO_FREE char *name = symbolizer_name(answer->options, symbol ? symbol->name : "");
	record_string(record, "Name", name);
	record_hex(record, "Size", symbol ? symbol->size : 0);
	record_hex(record, "Start", symbol ? symbol->address : 0);
}

static void add_locals(json_object *locals, const struct dwfind_recorded_variable *local)
{
	for (; local; local = local->next) {
		json_object *record = array_add_record(locals);
		AUTO_FREE char *file = symbolizer_path(local->declaration, PATHS_ABSOLUTE);
		record_string(record, "DeclFile", file ?: "");
		record_number(record, "DeclLine", local->declaration->line);
		if (local->has_frame_offset)
			record_number(record, "FrameOffset", local->frame_offset);
		record_string(record, "FunctionName", local->function ?: "");
		record_string(record, "Name", local->name ?: "");
		record_hex_or_empty(record, "Size", local->size > 0, local->size);
		record_hex_or_empty(record, "TagOffset", local->has_tag_offset, local->tag_offset);
	}
}

json_object *symbolizer_record(const struct symbolizer_answer *answer, const char *failure)
{
	const struct symbolizer_request *request = answer->request;
	json_object *record = record_new();
	if (request->has_address)
		record_hex(record, "Address", request->address);
	if (failure) {
		record_string(record_object(record, "Error"), "Message", failure);
	} else if (request->kind == REQUEST_DATA) {
		record_global(record_object(record, "Data"), answer);
	} else if (request->kind == REQUEST_FRAME) {
		add_locals(record_array(record, "Frame"), answer->records->variables);
	} else if (request->symbol) {
		json_object *places = record_array(record, "Loc");
		if (answer->records->frames)
			symbolizer_frames(answer, add_frame, places);
	}
	record_string(record, "ModuleName", request->module ?: "");
	if (request->symbol)
		record_string(record, "SymName", request->symbol);
	else if (!failure && request->kind == REQUEST_CODE)
		symbolizer_frames(answer, add_frame, record_array(record, "Symbol"));
	return record;
}

void symbolizer_print_json(json_object *record, bool is_pretty)
{
	record_print_as(record, is_pretty ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED
					  : JSON_C_TO_STRING_PLAIN);
}
