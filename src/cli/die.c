/* --die: as a tree of text, as JSON, or as a graph for dot. */
#include "check.h"
#include "record.h"

#include <dwfind/die.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

enum {
	NAME_WIDTH = 24,
};

static void print_attributes(const char *margin, const struct dwfind_die *die)
{
	for (const struct dwfind_attribute *at = die->attributes; at; at = at->next) {
		const char *name = at->name, *value = at->value;
		do {
			/* Only a list has entries: in a string, a newline is part of the text. */
			size_t length = at->value[0] == '[' ? strcspn(value, "\n") : strlen(value);
			print_line("%s  %-*s %.*s", margin, NAME_WIDTH, name, (int)length, value);
			name = "";
			value += length + (value[length] != '\0');
		} while (*value);
	}
}

static void print_title(const struct dwfind_die *die)
{
	print_styled(STYLE_NUMBER, "0x%" PRIx64, die->offset);
	print_styled(STYLE_HEADING, " %s", die->tag);
}

static void print_whereabouts(const struct dwfind_die *die)
{
	if (die->inside) {
		print(" in ");
		print_styled(STYLE_NAME, "%s", die->inside);
	}
	if (die->unit && (!die->linked_to || die->linked_to->unit != die->unit)) {
		print(", unit ");
		print_styled(STYLE_PATH, "%s", die->unit);
	}
	if (strcmp(die->part, "main") != 0)
		print(" (in the %s file)", die->part);
	print_newline();
}

/* The caller has begun the first line. `margin` begins the others. */
/* NOLINTNEXTLINE(misc-no-recursion): the library bounds the depth of a tree. */
static void print_tree(const char *margin, const struct dwfind_die *die)
{
	print_title(die);
	print_whereabouts(die);
	char *body = new_text("%s%s", margin, die->linked_from ? "|" : " ");
	char *inner = new_text("%s%s", body, "  ");
	print_attributes(body, die);
	for (const struct dwfind_die *at = die->parameters; at; at = at->next) {
		print("%s", inner);
		print_title(at);
		print_newline();
		print_attributes(inner, at);
	}
	free(inner);
	free(body);

	for (const struct dwfind_die *at = die->linked_from; at; at = at->next) {
		print("%s%s-- ", margin, at->next ? "+" : "`");
		print_styled(STYLE_FAINT, "%s of ", at->link);
		char *deeper = new_text("%s%s", margin, at->next ? "|   " : "    ");
		print_tree(deeper, at);
		free(deeper);
	}
}

static void print_text(const struct dwfind_dies *dies)
{
	const char *producer = NULL;
	bool is_first = true;
	for (size_t i = 0; i < dies->count; i++) {
		const struct dwfind_die *die = dies->items[i];
		if (die->linked_to)
			continue;
		if (!is_first)
			print_newline();
		is_first = false;
		if (die->producer && (!producer || strcmp(producer, die->producer) != 0)) {
			producer = die->producer;
			print_line("Producer: %s", producer);
		}
		print_tree("", die);
	}
}

static void fill_record(json_object *record, const struct dwfind_die *die)
{
	record_hex(record, "die", die->offset);
	record_string(record, "tag", die->tag);
	record_string(record, "name", die->name);
	json_object *attributes = record_array(record, "attributes");
	for (const struct dwfind_attribute *at = die->attributes; at; at = at->next) {
		json_object *attribute = array_add_record(attributes);
		record_string(attribute, "name", at->name);
		record_string(attribute, "form", at->form);
		record_string(attribute, "value", at->value);
	}
}

static void print_record(const struct dwfind_die *die)
{
	json_object *record = record_new();
	fill_record(record, die);
	record_string(record, "part", die->part);
	record_string(record, "inside", die->inside);
	record_string(record, "unit", die->unit);
	record_string(record, "producer", die->producer);
	record_string(record, "link", die->link);
	record_hex_if(record, "linked_to", die->linked_to,
		      die->linked_to ? die->linked_to->offset : 0);
	json_object *parameters = record_array(record, "parameters");
	for (const struct dwfind_die *at = die->parameters; at; at = at->next)
		fill_record(array_add_record(parameters), at);
	record_print(record);
}

/* Text inside a quoted label, where a backslash or an ampersand would start an escape. */
static void print_label_text(const char *text)
{
	while (*text) {
		size_t plain = strcspn(text, "\"\\&\n");
		/* Graphviz takes only UTF-8. */
		const char *invalid = (const char *)u8_check((const uint8_t *)text, plain);
		plain = invalid ? (size_t)(invalid - text) : plain;
		print("%.*s", (int)plain, text);
		text += plain;
		if (invalid)
			print("\\\\x%02x", (unsigned char)*text);
		else if (*text == '\n')
			print("\\l    ");
		else if (*text)
			print("%s", *text == '&' ? "&amp;" : *text == '"' ? "\\\"" : "\\\\");
		text += *text != '\0';
	}
}

static void print_label_line(const char *name, const char *value)
{
	if (!value)
		return;
	print("%s ", name);
	print_label_text(value);
	print("\\l");
}

/* Offsets repeat between a file, its dwz file and its dwo files, but indices do not. */
static void print_node(const struct dwfind_die *die)
{
	print("  die%zu [label=\"0x%" PRIx64 " %s\\l", die->index, die->offset, die->tag);
	print_label_line("unit", die->unit);
	print_label_line("in", die->inside);
	for (const struct dwfind_attribute *at = die->attributes; at; at = at->next)
		print_label_line(at->name, at->value);
	print_line("\"];");
	if (die->linked_to)
		print_line("  die%zu -> die%zu [label=\"%s\"];", die->index, die->linked_to->index,
			   die->link);
}

static void print_graph(const struct dwfind_dies *dies)
{
	print_line("digraph dies {");
	print_line("  rankdir=RL;");
	print_line("  node [shape=box, fontname=monospace];");
	for (size_t i = 0; i < dies->count; i++)
		print_node(dies->items[i]);
	print_line("}");
}

static struct dwfind_error *answer(const struct command *command, struct dwfind_target *target,
				   const char *query)
{
	struct dwfind_dies *dies;
	struct dwfind_error *error = dwfind_find_dies(target, query, &dies);
	if (error)
		return error;
	if (command->json) {
		for (size_t i = 0; i < dies->count; i++)
			print_record(dies->items[i]);
	} else if (command->format && strcmp(command->format, "dot") == 0) {
		print_graph(dies);
	} else {
		print_text(dies);
	}
	dwfind_dies_free(dies);
	return NULL;
}

enum exit_status run_die(struct command *command)
{
	if (command->json && command->format)
		usage_error("give either --json or --format");
	return command_answer_each(command, answer);
}
