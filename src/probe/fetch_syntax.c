#include "probe/fetch_syntax.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

enum {
	MAX_FETCH_STEPS = 15, /* The kernel's FETCH_INSN_MAX, less the step that ends a program. */
};

static const char *const format_names[] = {
	[FORMAT_DEFAULT] = "",	     [FORMAT_UNSIGNED] = "u",
	[FORMAT_SIGNED] = "s",	     [FORMAT_HEX] = "x",
	[FORMAT_CHARACTER] = "char", [FORMAT_BIT_FIELD] = "b",
	[FORMAT_STRING] = "string",  [FORMAT_USER_STRING] = "ustring",
	[FORMAT_SYMBOL] = "symbol",  [FORMAT_SYMBOL_STRING] = "symstr",
	[FORMAT_DENTRY] = "%pd",     [FORMAT_FILE] = "%pD",
};

static bool accept_word(const char **at, const char *word)
{
	if (!starts_with(*at, word))
		return false;
	*at += strlen(word);
	return true;
}

static bool accept_number(const char **at, uint64_t *number)
{
	char *end;
	if (!isdigit((unsigned char)**at))
		return false;
	errno = 0;
	*number = strtoull(*at, &end, 0);
	*at = end;
	return errno == 0;
}

static bool accept_signed(const char **at, uint64_t *number)
{
	bool is_negative = accept_word(at, "-");
	if (!is_negative)
		accept_word(at, "+");
	if (!accept_number(at, number) || (is_negative && *number > (uint64_t)INT64_MIN))
		return false;
	*number = is_negative ? -*number : *number;
	return true;
}

static bool accept_name(const char **at, const char *punctuation, struct fetch *fetch)
{
	fetch->name = *at;
	while (isalnum((unsigned char)**at) || (**at && strchr(punctuation, **at)))
		++*at;
	fetch->name_length = (int)(*at - fetch->name);
	return fetch->name_length > 0;
}

static bool accept_special(const char **at, struct fetch *fetch)
{
	if (accept_word(at, "retval")) {
		fetch->base = FETCH_RETVAL;
	} else if (accept_word(at, "comm") || accept_word(at, "COMM")) {
		fetch->base = FETCH_COMM;
	} else if (accept_word(at, "stack")) {
		fetch->base = accept_number(at, &fetch->number) ? FETCH_STACK_SLOT : FETCH_STACK;
	} else {
		fetch->base = FETCH_ARGUMENT;
		return accept_word(at, "arg") && accept_number(at, &fetch->number) && fetch->number;
	}
	return true;
}

static bool accept_memory(const char **at, struct fetch *fetch)
{
	fetch->load_count = 1;
	if (**at == '+' || isdigit((unsigned char)**at)) {
		fetch->base = accept_word(at, "+") ? FETCH_FILE_OFFSET : FETCH_ADDRESS;
		return accept_number(at, &fetch->number);
	}
	fetch->base = FETCH_SYMBOL;
	return accept_name(at, "_.", fetch) &&
	       ((**at != '+' && **at != '-') || accept_signed(at, &fetch->number));
}

static bool accept_base(const char **at, struct fetch *fetch)
{
	if (accept_word(at, "%")) {
		fetch->base = FETCH_REGISTER;
		return accept_name(at, "_", fetch);
	}
	if (accept_word(at, "\\\"")) {
		/* Left out are the characters at which tracefs cuts a line or an argument. */
		fetch->base = FETCH_TEXT;
		accept_name(at, "_.,-+*/!?<>[]{}()@&|^~$'", fetch);
		return accept_word(at, "\"");
	}
	if (accept_word(at, "\\")) {
		fetch->base = FETCH_NUMBER;
		return accept_signed(at, &fetch->number);
	}
	if (accept_word(at, "$"))
		return accept_special(at, fetch);
	return accept_word(at, "@") && accept_memory(at, fetch);
}

bool fetch_parse(const char *text, struct fetch *fetch)
{
	struct fetch_load outer[TRACEFS_MAX_DEREFERENCES];
	size_t count = 0;
	const char *at = text;
	*fetch = (struct fetch){.base = FETCH_ARGUMENT};
	if (strcmp(text, "$arg*") == 0)
		return true;
	while (*at == '+' || *at == '-') {
		bool is_negative = *at++ == '-';
		bool is_user = accept_word(&at, "u");
		uint64_t offset;
		if (count == COUNT_OF(outer) || !accept_number(&at, &offset) ||
		    offset > INT64_MAX || !accept_word(&at, "("))
			return false;
		outer[count++] =
			(struct fetch_load){(int64_t)(is_negative ? -offset : offset), is_user};
	}
	if (!accept_base(&at, fetch) || fetch->load_count + count > COUNT_OF(fetch->loads) ||
	    (count && (fetch->base == FETCH_COMM || fetch->base == FETCH_TEXT)))
		return false;
	while (count && accept_word(&at, ")"))
		fetch->loads[fetch->load_count++] = outer[--count];
	return count == 0 && *at == '\0';
}

static bool accept_bits(const char **at, struct fetch_type *type)
{
	uint64_t bits;
	if (!accept_number(at, &bits) || (bits != 8 && bits != 16 && bits != 32 && bits != 64))
		return false;
	type->bits = (uint8_t)bits;
	return true;
}

static bool accept_bit_field(const char **at, struct fetch_type *type)
{
	uint64_t width, shift;
	if (!accept_number(at, &width) || !accept_word(at, "@") || !accept_number(at, &shift) ||
	    !accept_word(at, "/") || !accept_bits(at, type))
		return false;
	type->width = (uint8_t)width;
	type->shift = (uint8_t)shift;
	return width > 0 && width <= type->bits && shift <= type->bits - width;
}

bool fetch_type_parse(const char *text, struct fetch_type *type)
{
	/* Backwards, so that "string" is tried before "s". */
	const char *at = text;
	*type = (struct fetch_type){.format = (enum fetch_format)(COUNT_OF(format_names) - 1)};
	while (!accept_word(&at, format_names[type->format]))
		type->format--;

	if (type->format == FORMAT_CHARACTER)
		type->bits = 8;
	if (type->format == FORMAT_DEFAULT ||
	    (type->format == FORMAT_BIT_FIELD && !accept_bit_field(&at, type)) ||
	    (type->format < FORMAT_CHARACTER && *at && !accept_bits(&at, type)))
		return false;
	if (accept_word(&at, "[")) {
		uint64_t count;
		if (!accept_number(&at, &count) || count == 0 || count > TRACEFS_MAX_ARRAY ||
		    !accept_word(&at, "]") || type->format >= FORMAT_SYMBOL_STRING)
			return false;
		type->count = (uint8_t)count;
	}
	return *at == '\0';
}

const struct dwfind_term *fetch_type_apply(const struct term_maker *maker, struct fetch_type *type,
					   const struct dwfind_term *term)
{
	if (type->format != FORMAT_BIT_FIELD || type->count)
		return term;
	term = term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, term, type->shift);
	type->shift = 0;
	return term_extend(maker, term, type->width, false);
}

void fetch_type_write(struct fetch_type type, struct text *text)
{
	text_append(text, format_names[type.format]);
	if (type.format == FORMAT_BIT_FIELD)
		text_printf(text, "%u@%u/", type.width, type.shift);
	if (type.bits && type.format != FORMAT_CHARACTER)
		text_printf(text, "%u", type.bits);
	if (type.count)
		text_printf(text, "[%u]", type.count);
}

/* The kernel stores a bit-field as its unsigned container. */
static enum fetch_format stored_format(struct fetch_type type)
{
	return type.format == FORMAT_BIT_FIELD ? FORMAT_UNSIGNED : type.format;
}

bool fetch_types_agree(struct fetch_type a, struct fetch_type b)
{
	return stored_format(a) == stored_format(b) && a.bits == b.bits && a.count == b.count;
}

size_t fetch_type_size(struct fetch_type type)
{
	size_t size = type.bits ? type.bits / 8U : sizeof(uint64_t);
	if (fetch_type_is_string(type) || type.format >= FORMAT_SYMBOL_STRING)
		size = sizeof(uint32_t);
	return size * (type.count ? type.count : 1);
}

size_t fetch_length(const char *fetch, struct fetch_type type)
{
	AUTO_TEXT struct text written = {0};
	fetch_type_write(type, &written);
	return strlen(fetch) + (written.bytes.count ? strlen(":") + written.bytes.count : 0);
}

/* The length of the program that the kernel makes of an argument. */
static size_t step_count(const struct fetch *fetch, struct fetch_type type)
{
	bool stores_apart = fetch->load_count == 0 || type.format == FORMAT_SYMBOL_STRING ||
			    (fetch_type_is_string(type) && type.count);
	return 1 + (fetch->base == FETCH_SYMBOL) + fetch->load_count + stores_apart +
	       (type.format == FORMAT_BIT_FIELD) + (type.count > 0);
}

const char *fetch_excess(const char *fetch, struct fetch_type type)
{
	struct fetch parsed;
	/* The kernel first writes these out as loads and a string, and then applies its limits. */
	if (type.format >= FORMAT_DENTRY) {
		char written[2 * TRACEFS_MAX_FETCH];
		bool is_file = type.format == FORMAT_FILE;
		(void)snprintf(written, sizeof(written), "+0x0(+0x00(%s%.*s))%s",
			       is_file ? "+0x00(" : "", TRACEFS_MAX_FETCH, fetch,
			       is_file ? ")" : "");
		return fetch_excess(written, (struct fetch_type){.format = FORMAT_STRING});
	}
	if (!fetch_parse(fetch, &parsed) || step_count(&parsed, type) > MAX_FETCH_STEPS)
		return "it takes more dereferences than the 14 that tracefs allows";
	if (type.count && !fetch_type_is_string(type) && parsed.load_count &&
	    parsed.loads[parsed.load_count - 1].is_user)
		return "tracefs cannot read an array of numbers from user space";
	if (fetch_length(fetch, type) > TRACEFS_MAX_FETCH)
		return "its fetch is longer than the 63 characters that tracefs allows";
	return NULL;
}
