#include "site.h"

#include "output.h"

#include <inttypes.h>

static const char *const kind_names[] = {
	[DWFIND_SITE_ENTRY] = "entry", [DWFIND_SITE_INLINE] = "inline",
	[DWFIND_SITE_LINE] = "line",   [DWFIND_SITE_RETURN] = "return",
	[DWFIND_SITE_EXIT] = "exit",   [DWFIND_SITE_CALL] = "call",
};

/* A value of a JSON key, and its words. */
struct wording {
	const char *code;
	const char *words;
};

static const struct wording exits[] = {
	[DWFIND_EXIT_RETURN] = {"return", NULL},
	[DWFIND_EXIT_INLINE] = {"inline", NULL},
	[DWFIND_EXIT_TAIL_CALL] = {"tail-call", "before its last call"},
	[DWFIND_EXIT_SHARED_TAIL] = {"shared-tail", "before code that it shares with others"},
};

static const struct wording calls[] = {
	[DWFIND_CALL_PLAIN] = {"plain", ""},
	[DWFIND_CALL_TAIL] = {"tail", ", by a jump"},
	[DWFIND_CALL_INLINE] = {"inline", ", inlined"},
};

static const char *const branch_names[] = {
	[DWFIND_BRANCH_NONE] = NULL,
	[DWFIND_BRANCH_TAKEN] = "taken",
	[DWFIND_BRANCH_NOT_TAKEN] = "not-taken",
};

void print_source_place(const char *file, unsigned line)
{
	if (!file)
		return;
	print(" at ");
	print_styled(STYLE_PATH, "%s", file);
	if (line)
		print(":%u", line);
}

bool note_is_of_whole_file(const struct dwfind_note *note)
{
	return strcmp(note->code, "go-tables") == 0 || strcmp(note->code, "program-headers") == 0;
}

void print_notes(const struct dwfind_note *notes)
{
	for (const struct dwfind_note *note = notes; note; note = note->next) {
		if (note_is_of_whole_file(note))
			continue;
		print_styled(STYLE_NOTE, "    note:");
		AUTO_FREE char *message = with_remedies(note->message, ". ", note->remedies);
		print_line(" %s [%s]", message, note->code);
	}
}

void record_notes(json_object *record, const struct dwfind_note *notes)
{
	json_object *codes = record_array(record, "notes");
	json_object *messages = record_array(record, "messages");
	for (const struct dwfind_note *note = notes; note; note = note->next) {
		array_add_string(codes, note->code);
		AUTO_FREE char *message = with_remedies(note->message, ". ", note->remedies);
		array_add_string(messages, message);
	}
}

void record_symbol(json_object *record, const char *symbol, uint64_t offset)
{
	record_string(record, "symbol", symbol);
	if (symbol)
		record_number(record, "offset", (int64_t)offset);
	else
		record_null(record, "offset");
}

void print_branch(const struct dwfind_site *site, const char *indentation)
{
	if (site->branch)
		print_line("%sonly when the branch is %s", indentation,
			   site->branch == DWFIND_BRANCH_TAKEN ? "taken" : "not taken");
}

void print_callee(const struct dwfind_site *site, const char *indentation)
{
	if (site->call)
		print_line("%scalls %s%s", indentation, site->callee ?: "through a pointer",
			   calls[site->call].words);
}

void print_site(const struct dwfind_site *site)
{
	print_styled(STYLE_NUMBER, "0x%" PRIx64, site->address);
	if (site->symbol)
		print(" %s+%" PRIu64, site->symbol, site->offset);
	print("  %s", kind_names[site->kind]);
	if (site->function) {
		print("  ");
		print_styled(STYLE_NAME, "%s", site->function);
	}
	print_source_place(site->file, site->line);
	print_newline();
	print_callee(site, "    ");
	if (exits[site->exit].words)
		print_line("    %s", exits[site->exit].words);
	for (const struct dwfind_caller *caller = site->callers; caller; caller = caller->next) {
		print("    inlined into ");
		print_styled(STYLE_NAME, "%s", caller->function ? caller->function : "??");
		print_source_place(caller->file, caller->line);
		print_newline();
	}
	print_branch(site, "    ");
	if (site->has_runtime_address)
		print_line("    loaded at 0x%" PRIx64 " from %s", site->runtime_address,
			   site->target);
	print_notes(site->notes);
}

void record_site(json_object *record, const struct dwfind_site *site)
{
	record_string(record, "function", site->function);
	record_hex(record, "address", site->address);
	record_symbol(record, site->symbol, site->offset);
	record_hex_if(record, "file_offset", site->has_file_offset, site->file_offset);
	record_string(record, "kind", kind_names[site->kind]);
	record_string(record, "file", site->file);
	record_line(record, "line", site->line);
	json_object *callers = record_array(record, "callers");
	for (const struct dwfind_caller *caller = site->callers; caller; caller = caller->next) {
		json_object *item = array_add_record(callers);
		record_string(item, "function", caller->function);
		record_string(item, "file", caller->file);
		record_line(item, "line", caller->line);
	}
	record_notes(record, site->notes);
	record_string(record, "target", site->target);
	record_string(record, "section", site->section);
	record_hex_if(record, "runtime_address", site->has_runtime_address, site->runtime_address);
	record_string(record, "branch", branch_names[site->branch]);
	record_string(record, "exit", exits[site->exit].code);
	record_string(record, "call", calls[site->call].code);
	record_string(record, "callee", site->callee);
}

static void add_caveats(json_object *array, const struct dwfind_note *caveats)
{
	for (const struct dwfind_note *caveat = caveats; caveat; caveat = caveat->next) {
		json_object *item = array_add_record(array);
		record_string(item, "code", caveat->code);
		AUTO_FREE char *message = with_remedies(caveat->message, "\n", caveat->remedies);
		record_string(item, "message", message);
	}
}

void record_caveats(json_object *record, const struct dwfind_site *site,
		    const struct dwfind_note *caveats, const struct dwfind_skipped_site *skipped)
{
	json_object *array = record_array(record, "caveats");
	add_caveats(array, site->caveats);
	add_caveats(array, caveats);
	array = record_array(record, "skipped");
	for (; skipped; skipped = skipped->next) {
		json_object *item = array_add_record(array);
		record_string(item, "code", skipped->code);
		record_string(item, "message", skipped->message);
		record_site(item, skipped->site);
	}
}
