#include "address/logs/report_frames.h"

#include "address/logs/log_line.h"
#include "base/text.h"

#include <limits.h>

#define BLANKS " \t\r"
#define WORD_BREAKS BLANKS "\"'"

enum {
	SHORTEST_CODE_ADDRESS = 0x10000,
};

/* What is left of a record. Looking back stops at `from`, or after the longest path. */
struct rest {
	const char *from;
	bool is_numbered; /* It has the "#N " of a sanitizer's frame. */
};

static const char *look_back_limit(const struct rest *rest, const char *at)
{
	return at - rest->from > PATH_MAX ? at - PATH_MAX : rest->from;
}

/* The parenthesis that the one at `close` closes, or NULL. */
static const char *opening(const struct rest *rest, const char *close)
{
	size_t depth = 0;
	for (const char *at = close + 1, *limit = look_back_limit(rest, close); at > limit;) {
		at--;
		depth += *at == ')';
		if (*at == '(' && --depth == 0)
			return at;
	}
	return NULL;
}

static const char *word_start(const struct rest *rest, const char *end)
{
	for (const char *limit = look_back_limit(rest, end);
	     end > limit && !strchr(WORD_BREAKS, end[-1]);)
		end--;
	return end;
}

/* ThreadSanitizer gives the file and offset also after a source line, as in "f a.c:3:9 (prog+0x4)".
 */
static bool follows_source_line(const struct rest *rest, const char *open)
{
	const char *at = open - 1;
	while (at > rest->from && isdigit((unsigned char)at[-1]))
		at--;
	return rest->is_numbered && at < open - 1 && at > rest->from && at[-1] == ':';
}

/* As in "Location is global '<null>' at 0x000000000000 (prog+0x4068)". */
static const char *global_name(const struct rest *rest, const char *open)
{
	static const char lead[] = "Location is global '";
	const char *limit = look_back_limit(rest, open);
	const char *found = memmem(limit, (size_t)(open - limit), lead, strlen(lead));
	return found ? found + strlen(lead) : NULL;
}

static bool parse_sanitizer(const struct rest *rest, const char *plus, struct report_frame *frame)
{
	*frame = (struct report_frame){.form = FORM_SANITIZER, .has_offset = true};
	const char *end = skip_text(skip_hex(plus, "+0x", &frame->offset), ")");
	const char *open = end ? opening(rest, end - 1) : NULL;
	if (!open || open + 1 == plus || word_start(rest, open) != open ||
	    (open > rest->from && follows_source_line(rest, open)))
		return false;
	frame->file = (struct report_span){open + 1, plus};
	const char *id = skip_text(end, " (BuildId: ");
	const char *after_id = skip_text(skip_hex(id, "", NULL), ")");
	if (after_id)
		frame->build_id = (struct report_span){id, after_id - 1};
	frame->whole = (struct report_span){open, after_id ?: end};
	const char *global = global_name(rest, open);
	if (global) {
		frame->form = FORM_GLOBAL;
		return starts_with(global, "<null>'") || starts_with(global, "??"
									     "'");
	}
	return after_id || rest->is_numbered || open[1] == '/';
}

/* Between the parentheses: nothing, or an offset from a symbol or from where the file is loaded. */
static bool parse_symbol(const char *start, const char *close, struct report_frame *frame)
{
	const char *plus = memrchr(start, '+', (size_t)(close - start));
	if (!plus)
		return start == close;
	frame->symbol = (struct report_span){start, plus};
	frame->has_offset = true;
	return (skip_hex(plus, "+0x", &frame->offset) ?: skip_text(plus, "+0")) == close;
}

static bool starts_path(const char *word)
{
	return *word == '/' || starts_with(word, "./") || starts_with(word, "../");
}

/* Nothing quotes a path, so one with blanks cannot be told from the words that a logger adds. */
static struct report_span with_words_before(const struct rest *rest, struct report_span file)
{
	const char *start = file.start, *limit = look_back_limit(rest, file.end);
	while (!starts_path(start) && start > limit && start[-1] == ' ')
		start = word_start(rest, start - 1);
	return start < file.start && starts_path(start) ? (struct report_span){start, file.end}
							: (struct report_span){0};
}

static bool parse_backtrace(const struct rest *rest, const char *bracket,
			    struct report_frame *frame)
{
	*frame = (struct report_frame){.form = FORM_BACKTRACE};
	const char *end = skip_text(skip_hex(bracket, "[0x", &frame->address), "]");
	if (!end || bracket == rest->from)
		return false;
	const char *after = bracket - (bracket[-1] == ' ');
	const char *open = after > rest->from && after[-1] == ')' ? opening(rest, after - 1) : NULL;
	if (open ? !parse_symbol(open + 1, after - 1, frame) : after != bracket)
		return false;
	const char *file_end = open ?: bracket;
	frame->file = (struct report_span){word_start(rest, file_end), file_end};
	frame->longer_file = with_words_before(rest, frame->file);
	frame->whole = (struct report_span){frame->file.start, end};
	/* An element of an array is written just like a frame with no offset. */
	bool is_plausible = frame->has_offset ||
			    (frame->address >= SHORTEST_CODE_ADDRESS &&
			     (starts_path(frame->file.start) || !end[strspn(end, BLANKS)]));
	return frame->file.start < file_end && is_plausible;
}

/* A segfault has blanks after "ip", "sp" and "error", and any other trap has colons. */
static const char *skip_field(const char *text, const char *name, uint64_t *number)
{
	text = skip_text(text, name);
	return text && (*text == ' ' || *text == ':') ? skip_hex(text + 1, "", number) : NULL;
}

static bool parse_fault(const char *at, struct report_frame *frame)
{
	*frame = (struct report_frame){.form = FORM_FAULT};
	at = skip_field(skip_field(skip_field(at, " ip", &frame->address), " sp", NULL), " error",
			NULL);
	const char *name = skip_text(at, " in ");
	const char *longest = name ? name + strnlen(name, NAME_MAX + 1) : NULL;
	for (const char *open = name; name && open < longest; open++) {
		const char *after_offset = skip_text(skip_hex(open, "[", &frame->offset), ",");
		const char *start = after_offset ?: skip_text(open, "[");
		const char *end = skip_text(skip_hex(skip_hex(start, "", &frame->mapping_start),
						     "+", &frame->mapping_size),
					    "]");
		if (end && open > name) {
			frame->has_offset = after_offset;
			frame->file = (struct report_span){name, open};
			frame->whole = (struct report_span){name, end};
			return true;
		}
	}
	return false;
}

bool report_next_frame(const char *record, struct report_frame *frame)
{
	struct rest rest = {.from = frame->whole.end ?: record};
	for (const char *at = rest.from; *at; at++) {
		if (*at == '#' && isdigit((unsigned char)at[1]))
			rest.is_numbered = true;
		if ((*at == '+' && parse_sanitizer(&rest, at, frame)) ||
		    (*at == '[' && parse_backtrace(&rest, at, frame)) ||
		    (*at == ' ' && parse_fault(at, frame)))
			return true;
	}
	return false;
}
