/* The lines that --oops adds for the code and the registers. A bar sets them off from the log. */
#include "log_filter.h"

#include "shown.h"

#include <inttypes.h>

enum {
	BYTES_COLUMN_WIDTH = 20,
};

static void start_line(const char *line, const struct dwfind_oops_detail *detail)
{
	print("%.*s", (int)detail->lead, line);
	print_styled(STYLE_FAINT, "  | ");
}

static void end_line(const char *line)
{
	if (*line && line[strlen(line) - 1] == '\r')
		print_source(STYLE_PLAIN, "\r", 1);
	print_newline();
}

static char *label_of(const struct dwfind_oops_instruction *instruction)
{
	int64_t distance = instruction->distance;
	if (instruction->place)
		return new_text("%s", instruction->place);
	return new_text(".%c0x%" PRIx64, distance < 0 ? '-' : '+',
			distance < 0 ? -distance : distance);
}

static void print_instructions(const char *line, const struct dwfind_oops_detail *detail)
{
	size_t width = 0;
	for (const struct dwfind_oops_instruction *each = detail->instructions; each;
	     each = each->next) {
		AUTO_FREE char *label = label_of(each);
		width = strlen(label) > width ? strlen(label) : width;
	}
	for (const struct dwfind_oops_instruction *each = detail->instructions; each;
	     each = each->next) {
		AUTO_FREE char *label = label_of(each);
		start_line(line, detail);
		print_styled(STYLE_ERROR, "%s", each->distance == 0 ? "=>" : "  ");
		print(" %-*s  ", (int)width, label);
		print_styled(STYLE_FAINT, "%-*s", each->text ? BYTES_COLUMN_WIDTH : 0, each->bytes);
		if (each->text)
			print("  %s", each->text);
		if (each->target)
			print(" <%s>", each->target);
		end_line(line);
	}
}

void print_oops_details(const char *line, const struct dwfind_oops_detail *details)
{
	for (const struct dwfind_oops_detail *detail = details; detail; detail = detail->next) {
		print_instructions(line, detail);
		for (const struct dwfind_oops_variable *each = detail->variables; each;
		     each = each->next) {
			start_line(line, detail);
			print_string(STYLE_NAME, each->function ?: "??");
			print(": %s = ", each->value->name);
			print_shown(each->value);
			print_styled(STYLE_FAINT, " [%s]", each->registers);
			end_line(line);
		}
	}
}

static void record_instruction(json_object *record,
			       const struct dwfind_oops_instruction *instruction)
{
	record_number(record, "distance", instruction->distance);
	record_string(record, "place", instruction->place);
	record_string(record, "bytes", instruction->bytes);
	record_string(record, "text", instruction->text);
	record_string(record, "target", instruction->target);
}

static void record_variable(json_object *record, const struct dwfind_oops_variable *variable)
{
	record_string(record, "function", variable->function);
	record_string(record, "name", variable->value->name);
	record_string(record, "registers", variable->registers);
	record_add(record, "value", shown_to_json(variable->value));
}

/* Only the few lines that have them get the keys. */
void record_oops_details(json_object *record, const struct dwfind_oops_detail *details)
{
	json_object *code = NULL, *variables = NULL;
	for (const struct dwfind_oops_detail *detail = details; detail; detail = detail->next) {
		for (const struct dwfind_oops_instruction *each = detail->instructions; each;
		     each = each->next) {
			code = code ?: record_array(record, "code");
			record_instruction(array_add_record(code), each);
		}
		for (const struct dwfind_oops_variable *each = detail->variables; each;
		     each = each->next) {
			variables = variables ?: record_array(record, "variables");
			record_variable(array_add_record(variables), each);
		}
	}
}
