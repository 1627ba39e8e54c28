/* The addresses in a kernel's log, which it prints as SYMBOL+0xOFFSET/0xSIZE [MODULE]. */
#include "address/batch.h"
#include "address/oops_release.h"
#include "base/text.h"

#include <ctype.h>

#define HEX_DIGITS "0123456789abcdefABCDEF"

struct dwfind_oops {
	struct dwfind_target *target;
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

/* In an arm64 trace, the frame after one of these is where the exception struck. */
static const char *const exception_entries[] = {
	"el1h_64_sync+", "el1h_64_irq+", "el1h_64_fiq+", "el1h_64_error+",
	"el1_sync+",	 "el1_irq+",	 "el1_error+",
};

static bool is_name_character(char character)
{
	return isalnum((unsigned char)character) || character == '_' || character == '.' ||
	       character == '$';
}

/* The end of the hex number that `lead` starts at `text`, or NULL. */
static const char *skip_hex(const char *text, const char *lead)
{
	if (!text || !starts_with(text, lead))
		return NULL;
	text += strlen(lead);
	size_t digits = strspn(text, HEX_DIGITS);
	return digits ? text + digits : NULL;
}

static const char *skip_module(const char *text)
{
	if (!starts_with(text, " [") || !is_name_character(text[2]))
		return text;
	const char *end = text + 2;
	while (is_name_character(*end) || *end == '-')
		end++;
	const char *after_build_id = skip_hex(end, " ");
	if (after_build_id)
		end = after_build_id;
	return *end == ']' ? end + 1 : text;
}

/* Moves `reference` on to the next one. */
static bool next_reference(const char *line, struct reference *reference)
{
	const char *from = line + reference->start + reference->length;
	for (const char *plus = from; (plus = strstr(plus, "+0x")); plus++) {
		const char *end = skip_hex(skip_hex(plus, "+0x"), "/0x");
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

static bool is_exception_entry(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(exception_entries); i++)
		if (starts_with(text, exception_entries[i]))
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

	oops->follows_exception = is_exception_entry(text);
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
	return NULL;
}

struct dwfind_error *dwfind_oops_read(struct dwfind_oops *oops, const char *line,
				      struct dwfind_addresses **addresses)
{
	if (!oops->has_warned_of_release)
		TRY(warn_of_other_release(target_image(oops->target, 0), line,
					  &oops->has_warned_of_release));
	AUTO_BATCH struct batch *batch = NULL;
	TRY(batch_new(oops->target, NULL, &batch));
	size_t since = 0;
	for (struct reference found = {0}; next_reference(line, &found);) {
		TRY(classify(oops, line, since, found, &batch->options.are_returns));
		TRY(batch_add(batch, line, found.start, found.length));
		since = found.start + found.length;
	}
	return batch_finish(&batch, addresses);
}

void dwfind_oops_free(struct dwfind_oops *oops)
{
	if (oops)
		free(oops->program_counter);
	free(oops);
}
