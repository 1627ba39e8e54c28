#include "path.h"

#include "output.h"
#include "record.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
	LAST_DECISIONS = 3,
	INDENT = 4, /* Also the width of a tab in the source. */
};

static void record_path_line(json_object *record, const struct dwfind_path_line *line)
{
	record_string(record, "file", line->file);
	record_line(record, "line", line->line);
	record_string(record, "function", line->function);
	record_number(record, "depth", line->depth);
	record_bool(record, "sure", line->is_sure);
	if (line->follows_gap)
		record_bool(record, "after_gap", true);
}

void record_path(json_object *record, const struct dwfind_path *path)
{
	json_object *lines = record_array(record, "lines");
	for (size_t i = 0; i < path->count; i++)
		record_path_line(array_add_record(lines), path->items[i]);
	if (path->exit)
		record_path_line(record_object(record, "exit"), path->exit);
	else
		record_null(record, "exit");
	record_bool(record, "gap", path->has_gap);
}

struct margin {
	size_t bytes;
	size_t columns;
};

static struct margin margin_of(const struct dwfind_path_line *line)
{
	struct margin margin = {0};
	for (; margin.bytes < line->text_length; margin.bytes++) {
		char sign = line->text[margin.bytes];
		if (sign != ' ' && sign != '\t')
			break;
		margin.columns += sign == '\t' ? INDENT : 1;
	}
	return margin;
}

/* Lines that one call of one function ran, with those of its callees. */
struct span {
	size_t first;
	size_t end;
};

/* The kernel's get_current() is of this kind, and would stand in nearly every path. */
static bool tests_configuration(const struct dwfind_path_line *line)
{
	static const char TEST[] = "if (IS_ENABLED(";
	return line->text && memmem(line->text, line->text_length, TEST, strlen(TEST)) &&
	       !memchr(line->text, '&', line->text_length) &&
	       !memchr(line->text, '|', line->text_length);
}

/* Whether it ends in a `return` that its last condition governs, as a check that fails does. */
static bool returns_early(const struct dwfind_path *path, struct span call)
{
	const struct dwfind_path_line *last = NULL;
	for (size_t i = call.end; i-- > call.first;) {
		const struct dwfind_path_line *line = path->items[i];
		if (line->depth != path->items[call.first]->depth)
			continue;
		if (last && (line->kind == DWFIND_LINE_CONDITION || line->kind == DWFIND_LINE_CASE))
			return last->kind == DWFIND_LINE_JUMP && !tests_configuration(line) &&
			       margin_of(last).columns > margin_of(line).columns;
		last = last ?: line;
	}
	return false;
}

static bool is_word_sign(char sign)
{
	return isalnum((unsigned char)sign) || sign == '_';
}

/* Whether `setter` has `NAME = `, where `exit` is `return NAME;`. */
static bool sets_result(const struct dwfind_path_line *setter, const struct dwfind_path_line *exit)
{
	static const char RETURN[] = "return ";
	size_t start = margin_of(exit).bytes + strlen(RETURN), end = start;
	if (!setter->text || start >= exit->text_length ||
	    memcmp(exit->text + margin_of(exit).bytes, RETURN, strlen(RETURN)) != 0)
		return false;
	while (end < exit->text_length && is_word_sign(exit->text[end]))
		end++;
	const char *sign = memmem(setter->text, setter->text_length, " = ", 3);
	size_t length = end - start, before = sign ? (size_t)(sign - setter->text) : 0;
	if (length == 0 || length > before ||
	    memcmp(sign - length, exit->text + start, length) != 0)
		return false;
	return length == before || strchr(" \t*(", sign[-(ptrdiff_t)length - 1]);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as functions are inlined. */

static void choose_lines(const struct dwfind_path *path, struct span call, unsigned decisions,
			 bool *chosen);

/* Of the calls that one statement makes, those that failed a check. Gives whether any did. */
static bool choose_callees(const struct dwfind_path *path, struct span calls, bool *chosen)
{
	bool has_any = false;
	for (struct span call = {calls.first, calls.first}; call.end < calls.end;
	     call.first = call.end) {
		const struct dwfind_path_line *first = path->items[call.end++];
		while (call.end < calls.end && (path->items[call.end]->depth > first->depth ||
						path->items[call.end]->function == first->function))
			call.end++;
		if (returns_early(path, call)) {
			choose_lines(path, call, 1, chosen);
			has_any = true;
		}
	}
	return has_any;
}

/*
 * The last conditions and what they led to. A plain line counts where the next may test it, or
 * where it is the last to set the variable that is returned.
 */
static void choose_lines(const struct dwfind_path *path, struct span call, unsigned decisions,
			 bool *chosen)
{
	bool precedes_decision = true, knows_result = false;
	const struct dwfind_path_line *exit = NULL;
	for (size_t i = call.end, next = call.end; i-- > call.first;) {
		const struct dwfind_path_line *line = path->items[i];
		if (line->depth != path->items[call.first]->depth)
			continue;
		bool is_plain = line->kind == DWFIND_LINE_PLAIN;
		bool is_near = decisions > 0 || (is_plain && precedes_decision);
		exit = exit ?: line;
		bool is_cause = !knows_result && sets_result(line, exit);
		if (is_near || is_cause)
			chosen[i] = choose_callees(path, (struct span){i + 1, next}, chosen) ||
				    !is_plain || precedes_decision || is_cause;
		decisions -= is_near && line->kind == DWFIND_LINE_CONDITION;
		precedes_decision = is_near && !is_plain;
		knows_result |= is_cause;
		next = i;
	}
}

/* NOLINTEND(misc-no-recursion) */

/* The file with its folder, as in mm/mmap.c. */
static const char *short_path(const char *path)
{
	const char *last = strrchr(path, '/');
	const char *before = last ? memrchr(path, '/', (size_t)(last - path)) : NULL;
	return before ? before + 1 : path;
}

static int place_width(const struct dwfind_path_line *line)
{
	return snprintf(NULL, 0, "%s:%u", short_path(line->file), line->line);
}

static size_t indent_of(const struct dwfind_path_line *line)
{
	return margin_of(line).columns + (size_t)line->depth * INDENT;
}

struct columns {
	int place;
	size_t least_indent;
};

static void print_path_line(const struct dwfind_path_line *line,
			    const struct dwfind_path_line *before, struct columns columns)
{
	print("%*s", INDENT, "");
	print_styled(STYLE_PATH, "%s", short_path(line->file));
	print(":%u%s", line->line, line->is_sure ? "" : "?");
	if (line->text) {
		size_t padding = (size_t)(columns.place - place_width(line)) + line->is_sure + 1;
		size_t skipped = margin_of(line).bytes;
		print("%*s", (int)(padding + indent_of(line) - columns.least_indent), "");
		print_source(STYLE_PLAIN, line->text + skipped,
			     line->text_length - skipped -
				     (line->text_length > skipped &&
				      line->text[line->text_length - 1] == '\r'));
	}
	if (line->depth > 0 && line->function &&
	    (!before || (before->depth <= line->depth && before->function != line->function)))
		print_styled(STYLE_FAINT, "  [%s]", line->function);
	print_newline();
}

static void print_remark(const char *remark)
{
	print_styled(STYLE_NOTE, "%*s(%s)", INDENT, "", remark);
	print_newline();
}

void print_path(const struct dwfind_path *path, bool shows_all)
{
	bool *chosen = allocated(calloc(path->count + 1, sizeof(*chosen)));
	choose_lines(path, (struct span){0, path->count}, LAST_DECISIONS, chosen);
	struct columns columns = {0, SIZE_MAX};
	for (size_t i = 0; i < path->count; i++) {
		chosen[i] |= shows_all;
		if (!chosen[i])
			continue;
		columns.place = MAX(columns.place, place_width(path->items[i]));
		if (path->items[i]->text)
			columns.least_indent = MIN(columns.least_indent, indent_of(path->items[i]));
	}
	const struct dwfind_path_line *before = NULL;
	bool is_after_gap = false, has_shown_gap = false;
	for (size_t i = 0; i < path->count; i++) {
		is_after_gap |= path->items[i]->follows_gap;
		if (!chosen[i])
			continue;
		if (is_after_gap)
			print_remark("a gap: some lines before this one are not known");
		print_path_line(path->items[i], before, columns);
		before = path->items[i];
		has_shown_gap |= is_after_gap;
		is_after_gap = false;
	}
	if (path->has_gap && !has_shown_gap)
		print_remark("a gap: some lines of this call are not known");
	else if (!path->exit)
		print_remark("the return that was taken is not known");
	free(chosen);
}
