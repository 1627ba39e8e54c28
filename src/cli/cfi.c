/* The answers of --cfi. */
#include "address.h"

#include <dwfind/cfi.h>
#include <inttypes.h>
#include <string.h>

static const char *const kind_names[] = {
	[DWFIND_CFI_UNSPECIFIED] = "unspecified", [DWFIND_CFI_UNDEFINED] = "undefined",
	[DWFIND_CFI_SAME_VALUE] = "same-value",	  [DWFIND_CFI_OFFSET] = "offset",
	[DWFIND_CFI_VAL_OFFSET] = "val-offset",	  [DWFIND_CFI_REGISTER] = "register",
	[DWFIND_CFI_EXPRESSION] = "expression",	  [DWFIND_CFI_VAL_EXPRESSION] = "val-expression",
};

static void record_rule(json_object *record, const struct dwfind_cfi_rule *rule)
{
	record_string(record, "register", rule->name);
	record_string(record, "rule", kind_names[rule->kind]);
	record_string(record, "source", rule->source);
	if (rule->kind == DWFIND_CFI_OFFSET || rule->kind == DWFIND_CFI_VAL_OFFSET || rule->source)
		record_number(record, "offset", rule->offset);
	else
		record_null(record, "offset");
	record_string(record, "expression", rule->expression);
	record_string(record, "text", rule->text);
}

static void record_row(const char *query, const struct dwfind_cfi_row *row)
{
	json_object *record = record_new();
	record_string(record, "query", query);
	record_hex(record, "address", row->low);
	record_hex(record, "end", row->high);
	record_symbol(record, row->symbol, row->offset);
	record_string(record, "target", row->target);
	record_string(record, "table", row->table);
	if (row->table) {
		record_rule(record_object(record, "cfa"), row->cfa);
		record_rule(record_object(record, "return_address"), row->return_address);
	} else {
		record_null(record, "cfa");
		record_null(record, "return_address");
	}
	json_object *registers = record_array(record, "registers");
	for (const struct dwfind_cfi_rule *rule = row->registers; rule; rule = rule->next)
		record_rule(array_add_record(registers), rule);
	record_notes(record, row->notes);
	record_print(record);
}

static bool are_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool have_same_notes(const struct dwfind_note *a, const struct dwfind_note *b)
{
	for (; a && b && are_equal(a->message, b->message); a = a->next)
		b = b->next;
	return !a && !b;
}

static void print_heading(const struct dwfind_cfi_row *row)
{
	print_styled(STYLE_NAME, "%s", row->symbol ? row->symbol : "??");
	if (row->table)
		print(", from %s", row->table);
	print(" of %s", row->target);
	print_newline();
}

static void print_row(const struct dwfind_cfi_row *row)
{
	print_styled(STYLE_NUMBER, "  0x%" PRIx64 "-0x%" PRIx64, row->low, row->high);
	if (row->symbol)
		print(" +0x%-4" PRIx64, row->offset);
	if (row->table) {
		const struct dwfind_cfi_rule *back = row->return_address;
		bool stays =
			back->kind == DWFIND_CFI_UNSPECIFIED || back->kind == DWFIND_CFI_SAME_VALUE;
		print(" cfa=%s return=%s", row->cfa->text, stays ? back->name : back->text);
	}
	for (const struct dwfind_cfi_rule *rule = row->registers; rule; rule = rule->next)
		print(" %s=%s", rule->name, rule->text);
	print_newline();
}

static bool is_same_group(const struct dwfind_cfi_row *a, const struct dwfind_cfi_row *b)
{
	return a->high == b->low && are_equal(a->symbol, b->symbol) &&
	       are_equal(a->table, b->table);
}

static void print_rows(const struct dwfind_cfi_rows *rows)
{
	for (size_t i = 0; i < rows->count; i++) {
		const struct dwfind_cfi_row *row = rows->items[i];
		const struct dwfind_cfi_row *before = i > 0 ? rows->items[i - 1] : NULL;
		bool starts_group = !before || !is_same_group(before, row);
		if (starts_group)
			print_heading(row);
		print_row(row);
		if (starts_group || !have_same_notes(before->notes, row->notes))
			print_notes(row->notes);
		else if (row->notes)
			print_line("    (as above)");
	}
}

enum exit_status answer_cfi(const struct command *command, struct dwfind_target *target,
			    const struct dwfind_address_options *options, struct words queries,
			    bool are_from_input)
{
	enum exit_status status = EXIT_ANSWERED;
	for (size_t i = 0; i < queries.count; i++) {
		struct dwfind_cfi_rows *rows = NULL;
		struct dwfind_error *error =
			dwfind_find_cfi(target, queries.items[i], options, &rows);
		for (size_t row = 0; !error && command->json && row < rows->count; row++)
			record_row(queries.items[i], rows->items[row]);
		if (!error && !command->json)
			print_rows(rows);
		if (are_from_input && !command->json)
			print_newline();
		status = worse_status(status, report_error(error));
		dwfind_cfi_rows_free(rows);
	}
	return are_from_input && status != EXIT_ANSWERED ? EXIT_NO_ANSWER : status;
}
