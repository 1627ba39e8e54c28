/* The addresses in a kernel's log, which it prints as SYMBOL+0xOFFSET/0xSIZE [MODULE]. */
#include "address/batch.h"
#include "address/logs/log_line.h"
#include "address/logs/oops_fault.h"
#include "address/logs/oops_release.h"
#include "address/names.h"
#include "base/symbol_spelling.h"
#include "base/text.h"

#include <ctype.h>

struct dwfind_oops {
	struct dwfind_target *target;
	size_t added_modules;	    /* By the caller; the log's own are opened later. */
	struct map missing_modules; /* Errors, by name. */
	struct arena arena;
	struct oops_fault fault;
	char *program_counter; /* The last one seen, which a call trace repeats. */
	bool follows_exception;
	bool has_warned_of_release;
};

/* Where a reference stands in its line. */
struct reference {
	size_t start;
	size_t length;
};

/* What stands before an address where the processor was, rather than one to return to. */
static const char *const counter_labels[] = {
	"IP:",	    /* x86: also RIP and EIP. */
	"pc :",	    /* arm64, and RISC-V's epc. */
	"PC is at", /* arm */
	"NIP",	    /* powerpc */
	"PSW",	    /* s390 */
	"WARNING:", "idling at",
};

/* What stands right before the return address of a frame. */
static const char *const frame_leads[] = {"  ", "] ", "=> ", "lr : ", "ra : "};

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '.' ||
	       character == '$';
}

static const char *skip_module(const char *text)
{
	if (!starts_with(text, " [") || !is_name_character(text[2]))
		return text;
	const char *end = text + 2;
	while (is_name_character(*end) || *end == '-')
		end++;
	const char *after_build_id = skip_hex(end, " ", NULL);
	if (after_build_id)
		end = after_build_id;
	return *end == ']' ? end + 1 : text;
}

/* Moves `reference` on to the next one. */
static bool next_reference(const char *line, struct reference *reference)
{
	const char *from = line + reference->start + reference->length;
	for (const char *plus = from; (plus = strstr(plus, "+0x")); plus++) {
		const char *end = skip_hex(skip_hex(plus, "+0x", NULL), "/0x", NULL);
		const char *start = plus;
		while (end && start > from && is_name_character(start[-1]))
			start--;
		if (start < plus && !isdigit((unsigned char)*start)) {
			*reference = (struct reference){(size_t)(start - line),
							(size_t)(skip_module(end) - start)};
			return true;
		}
	}
	return false;
}

static bool has_counter_label(const char *text, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(counter_labels); i++)
		if (memmem(text, length, counter_labels[i], strlen(counter_labels[i])))
			return true;
	return false;
}

/* A trace prints a kprobe's hit as "EVENT: (PLACE)", and a kretprobe's as "(CALLER <- NAME)". */
static bool is_probe_hit(const char *line, struct reference reference)
{
	return reference.start >= strlen(": (") &&
	       starts_with(line + reference.start - strlen(": ("), ": (") &&
	       line[reference.start + reference.length] == ')';
}

/* Elsewhere than in a call trace, the first byte of a function is a pointer to it. */
static bool is_pointer(const char *line, struct reference reference)
{
	const char *text = line + reference.start, *after = text + reference.length;
	if (!starts_with(strchr(text, '+'), "+0x0/"))
		return false;
	if (after[strspn(after, " \t\r\n")])
		return true;
	if (strspn(line, " \t") == reference.start)
		return false;
	for (size_t i = 0; i < COUNT_OF(frame_leads); i++) {
		size_t length = strlen(frame_leads[i]);
		if (reference.start >= length && starts_with(text - length, frame_leads[i]))
			return false;
	}
	return true;
}

/* Looks at the text from `since`, the end of the line's previous reference. */
static struct dwfind_error *classify(struct dwfind_oops *oops, const char *line, size_t since,
				     struct reference reference, bool *is_return)
{
	const char *text = line + reference.start;
	size_t bare_length = strcspn(text, "/");
	bool is_counter = has_counter_label(line + since, reference.start - since);
	bool is_repeat =
		oops->program_counter && strncmp(text, oops->program_counter, bare_length + 1) == 0;
	/* Since 6.13, arm64 marks a program counter in a trace. */
	bool is_marked = starts_with(text + reference.length, " (P)");
	*is_return = !is_counter && !is_repeat && !is_marked && !oops->follows_exception &&
		     !is_probe_hit(line, reference) && !is_pointer(line, reference);

	/* x86 prints a line of its own for the place that an exception struck. */
	oops->follows_exception = is_arm64_exception_entry(text);
	if (is_counter) {
		free(oops->program_counter);
		TRY_ALLOC(oops->program_counter = strndup(text, reference.length));
	}
	return NULL;
}

struct dwfind_error *dwfind_oops_new(struct dwfind_target *target, struct dwfind_oops **oops)
{
	const struct image *image = target_image(target, 0);
	if (image_kind(image) == IMAGE_PROGRAM)
		return error_suggest(error_new(DWFIND_ERROR_USAGE, "%s is no kernel or module",
					       image_path(image)),
				     REMEDY(NAME_KERNEL, NULL));
	TRY_ALLOC(*oops = calloc(1, sizeof(**oops)));
	(*oops)->target = target;
	while (target_opened_module(target, (*oops)->added_modules))
		(*oops)->added_modules++;
	return NULL;
}

/* A search for a module walks whole trees, so its failure is kept. */
static struct dwfind_error *require_module(struct dwfind_oops *oops, const char *name)
{
	struct dwfind_error *error = map_get_string(&oops->missing_modules, name);
	if (error)
		return error_copy(error);
	struct image *module;
	error = image_for_query(oops->target, &(struct address_query){.module = name}, &module);
	if (!error || error_is_no_memory(error))
		return error;
	const char *kept = arena_strdup(&oops->arena, name);
	struct dwfind_error *shortage =
		kept ? map_put_string(&oops->missing_modules, kept, error) : error_no_memory();
	if (shortage)
		dwfind_error_free(error);
	return shortage ?: error_copy(error);
}

/* A line that was cut or typed may lack its "[MODULE]". Those that the caller named are tried. */
static struct dwfind_error *guess_module(const struct dwfind_oops *oops,
					 struct address_query *query)
{
	AUTO_VECTOR symbol_list found = {0};
	if (oops->added_modules > 0)
		TRY(code_symbols_named(target_image(oops->target, 0), query->name, &found));
	for (size_t i = 0; i < oops->added_modules && found.count == 0; i++) {
		struct image *module = target_opened_module(oops->target, i);
		TRY(code_symbols_named(module, query->name, &found));
		query->module = found.count > 0 ? image_module_name(module) : NULL;
	}
	return NULL;
}

static struct dwfind_error *place_reference(struct dwfind_oops *oops, const char *text,
					    struct batch *batch, struct query_place *place)
{
	struct address_query query;
	TRY(address_query_parse(text, batch->arenas, &query));
	TRY(query.module ? require_module(oops, query.module) : guess_module(oops, &query));
	return place_query(oops->target, &query, &batch->options, place);
}

/* `counter` becomes the first place that is no return address, if there is one. */
static struct dwfind_error *add_references(struct dwfind_oops *oops, const struct log_line *line,
					   const char *record, struct batch *batch,
					   struct query_place *counter)
{
	size_t since = 0;
	for (struct reference found = {0}; next_reference(record, &found);
	     since = found.start + found.length) {
		struct dwfind_address answer;
		struct query_place place = {0};
		TRY(classify(oops, record, since, found, &batch->options.are_returns));
		TRY(log_line_query(line, record + found.start, record + found.start + found.length,
				   batch->arenas, &answer));
		struct dwfind_error *error = place_reference(oops, answer.query, batch, &place);
		if (!error && !place.is_return && !counter->image)
			*counter = place;
		TRY(batch_add_placed(batch, answer, place, error));
	}
	return NULL;
}

static struct dwfind_error *check_release(struct dwfind_oops *oops, const char *record)
{
	for (size_t i = 0; i <= oops->added_modules && !oops->has_warned_of_release; i++)
		TRY(warn_of_other_release(i ? target_opened_module(oops->target, i - 1)
					    : target_image(oops->target, 0),
					  record, &oops->has_warned_of_release));
	return NULL;
}

/* `details` is NULL where the caller wants none. */
static struct dwfind_error *read_line(struct dwfind_oops *oops, const char *given,
				      struct dwfind_addresses **addresses,
				      const struct dwfind_oops_detail **details)
{
	AUTO_LOG_LINE struct log_line line = {0};
	AUTO_BATCH struct batch *batch = NULL;
	TRY(log_line_read(given, &line));
	TRY(batch_new(oops->target, NULL, &batch));
	LOG_LINE_FOREACH(record, &line) {
		struct query_place counter = {0};
		struct dwfind_oops_detail detail = {0}, *kept;
		TRY(check_release(oops, record));
		TRY(add_references(oops, &line, record, batch, &counter));
		TRY(oops_fault_read(&oops->fault, target_image(oops->target, 0), record, &counter,
				    batch->arenas, details ? &detail : NULL));
		if (!details || (!detail.instructions && !detail.variables))
			continue;
		detail.lead = record == line.text ? line.origins[detail.lead] : 0;
		TRY_ALLOC(*details = kept = arena_copy(batch->arenas, &detail, 1, sizeof(detail)));
		details = &kept->next;
	}
	return batch_finish(&batch, addresses);
}

struct dwfind_error *dwfind_oops_read(struct dwfind_oops *oops, const char *line,
				      struct dwfind_addresses **addresses)
{
	return read_line(oops, line, addresses, NULL);
}

struct dwfind_error *dwfind_oops_read_details(struct dwfind_oops *oops, const char *line,
					      struct dwfind_addresses **addresses,
					      const struct dwfind_oops_detail **details)
{
	*details = NULL;
	return read_line(oops, line, addresses, details);
}

void dwfind_oops_free(struct dwfind_oops *oops)
{
	if (!oops)
		return;
	for (size_t i = 0; i < oops->missing_modules.capacity; i++)
		dwfind_error_free(oops->missing_modules.slots[i].value);
	map_release(&oops->missing_modules);
	arena_release(&oops->arena);
	free(oops->program_counter);
	free(oops);
}
