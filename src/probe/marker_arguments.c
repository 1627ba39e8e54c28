/* An argument is [[-]SIZE[f]@]OPERAND, where "-" means signed and "f" floating-point. */
#include "probe/marker_arguments.h"

#include "base/text.h"
#include "target/symbols.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

struct translation {
	struct image *image;
	const struct arch *arch;
	const struct marker *marker;
	struct term_maker maker;
	unsigned size; /* Of the value, in bytes. */
	struct marker_argument *argument;
};

static const char unknown_form[] = "its operand has a form that tracefs cannot fetch";
static const char indexed[] = "its address needs two registers, and tracefs takes only one";

static struct dwfind_error *refuse(const struct translation *translation, const char *reason)
{
	translation->argument->refusal = reason;
	return NULL;
}

/* Whether all of `text` is a number. A constant may fill 64 bits, with a sign or without. */
static bool parse_constant(const char *text, int64_t *value)
{
	char *end;
	errno = 0;
	*value = (int64_t)strtoull(text, &end, 0);
	return end > text && *end == '\0' && errno == 0;
}

/* From any name of the low part of an x86 register to that of tracefs: "eax" and "al" to "ax". */
static void widen_x86_name(char *name)
{
	size_t length = strlen(name);
	if (name[0] == 'r' && isdigit((unsigned char)name[1]))
		name[1 + strspn(name + 1, DECIMAL_DIGITS)] = '\0';
	else if (length == 3 && name[0] == 'e')
		memmove(name, name + 1, length);
	else if (length == 3 && name[2] == 'l')
		name[2] = '\0';
	else if (length == 2 && name[1] == 'l')
		name[1] = 'x';
}

static uint64_t register_named(const struct arch *arch, const char *spelling)
{
	char name[sizeof("xmm31")];
	spelling += spelling[0] == '%';
	bool is_bare_number = arch->elf_machine == EM_PPC64 && isdigit((unsigned char)spelling[0]);
	if ((size_t)snprintf(name, sizeof(name), "%s%s", is_bare_number ? "r" : "", spelling) >=
	    sizeof(name))
		return UINT64_MAX;
	if (arch_is_x86(arch))
		widen_x86_name(name);
	else if (arch->elf_machine == EM_AARCH64 && isdigit((unsigned char)name[name[0] != '\0']))
		name[0] = strchr("wx", name[0]) ? 'x' : 'v';

	for (size_t number = 0; number < arch->register_count; number++) {
		const struct arch_register *known = arch_register(arch, number);
		if (known && (strcmp(name, known->name) == 0 ||
			      (known->tracefs && strcmp(name, known->tracefs + 1) == 0)))
			return number;
	}
	return UINT64_MAX;
}

static struct dwfind_error *fetch_constant(const struct translation *translation, int64_t value)
{
	translation->argument->term = term_constant(&translation->maker, (uint64_t)value);
	return NULL;
}

static struct dwfind_error *fetch_register(const struct translation *translation, const char *name)
{
	if (!strcmp(name, "xzr") || !strcmp(name, "wzr") || !strcmp(name, "zero"))
		return fetch_constant(translation, 0);
	uint64_t number = register_named(translation->arch, name);
	const struct arch_register *found = arch_register(translation->arch, number);
	if (found && found->is_vector)
		return refuse(translation, "it is in a vector or floating-point register");
	if (!found || !found->tracefs)
		return refuse(translation, unknown_form);
	if (translation->size > translation->arch->address_size)
		return refuse(translation, "it takes a pair of registers");
	translation->argument->term = term_register(&translation->maker, number);
	return NULL;
}

static struct dwfind_error *fetch_at(const struct translation *translation, int64_t offset,
				     const char *base)
{
	const struct term_maker *maker = &translation->maker;
	const struct dwfind_term *found = term_register(maker, register_named(maker->arch, base));
	if (term_loss(found) == LOSS_REGISTER)
		return refuse(translation, unknown_form);
	translation->argument->term = term_load(maker, term_add(maker, found, (uint64_t)offset),
						(uint64_t)translation->size * CHAR_BIT, false);
	return NULL;
}

/* SYMBOL, N+SYMBOL or SYMBOL+N, before "(%rip)". In a uprobe, %ip is the marker's address. */
static struct dwfind_error *fetch_global(const struct translation *translation, char *sum)
{
	const struct symbols *symbols;
	TRY(image_symbols(translation->image, &symbols));
	AUTO_VECTOR symbol_list found = {0};
	uint64_t offset = 0;
	for (char *term; (term = strsep(&sum, "+"));) {
		int64_t number;
		if (parse_constant(term, &number)) {
			offset += (uint64_t)number;
			continue;
		}
		size_t count_before = found.count;
		TRY(symbols_named(symbols, term, &found));
		if (found.count != count_before + 1)
			return refuse(translation,
				      "it is a global whose symbol is stripped or not unique");
	}
	if (found.count != 1)
		return refuse(translation, unknown_form);
	offset += found.items[0]->address - translation->marker->address;
	return fetch_at(translation, (int64_t)offset, "rip");
}

/* OFFSET(BASE) */
static struct dwfind_error *fetch_parenthesised(const struct translation *translation,
						char *operand)
{
	char *base = operand;
	char *displacement = strsep(&base, "(");
	int64_t offset = 0;
	if (!ends_with(base, ")"))
		return refuse(translation, unknown_form);
	base[strlen(base) - 1] = '\0';
	if (strchr(base, ','))
		return refuse(translation, indexed);
	if (strcmp(base, "%rip") == 0)
		return fetch_global(translation, displacement);
	if (*displacement && !parse_constant(displacement, &offset))
		return refuse(translation, unknown_form);
	return fetch_at(translation, offset, base);
}

/* [BASE], [BASE, OFFSET] or [BASE, #OFFSET] */
static struct dwfind_error *fetch_bracketed(const struct translation *translation, char *operand)
{
	if (!ends_with(operand, "]"))
		return refuse(translation, unknown_form);
	operand[strlen(operand) - 1] = '\0';
	char *displacement = operand + 1;
	char *base = strsep(&displacement, ",");
	int64_t offset = 0;
	if (displacement) {
		displacement += strspn(displacement, " #");
		if (!parse_constant(displacement, &offset))
			return refuse(translation, isalpha((unsigned char)*displacement)
							   ? indexed
							   : unknown_form);
	}
	return fetch_at(translation, offset, base);
}

/* The digits of an operand that is a constant, or NULL. A bare number may mean something else. */
static const char *constant_digits(const struct arch *arch, const char *operand)
{
	if (arch_is_x86(arch))
		return operand[0] == '$' ? operand + 1 : NULL;
	if (arch->elf_machine == EM_PPC64)
		return operand[0] == 'i' ? operand + 1 : NULL;
	return operand + (operand[0] == '#');
}

static struct dwfind_error *fetch_operand(const struct translation *translation, char *operand)
{
	const char *digits = constant_digits(translation->arch, operand);
	int64_t constant;
	if (digits && parse_constant(digits, &constant))
		return fetch_constant(translation, constant);
	if (starts_with(operand, "%fs:") || starts_with(operand, "%gs:"))
		return refuse(translation, "it is thread-local");
	if (operand[0] == '[')
		return fetch_bracketed(translation, operand);
	if (strchr(operand, '('))
		return fetch_parenthesised(translation, operand);
	if (strchr(operand, ','))
		return refuse(translation, indexed);
	return fetch_register(translation, operand);
}

/* The length of the "[-]SIZE[f]@" that starts `text`, or 0. */
static size_t size_prefix_length(const char *text)
{
	size_t length = strspn(text, "-0123456789f");
	return length > 0 && text[length] == '@' ? length + 1 : 0;
}

static struct dwfind_error *translate(struct translation translation, char *text)
{
	size_t prefix_length = size_prefix_length(text);
	bool is_signed = prefix_length && text[0] == '-';
	bool is_float = memchr(text, 'f', prefix_length);
	if (!translation.arch)
		return refuse(&translation, "the registers of this machine are not known");
	unsigned long size = prefix_length ? strtoul(text + is_signed, NULL, 10)
					   : translation.arch->address_size;
	if (size == 0 || size > sizeof(uint64_t) || (size & (size - 1)))
		return refuse(&translation, "tracefs has no type of its size");
	translation.size = (unsigned)size;

	translation.argument->type = (struct fetch_type){.format = is_float    ? FORMAT_HEX
								   : is_signed ? FORMAT_SIGNED
									       : FORMAT_UNSIGNED,
							 .bits = (uint8_t)(size * CHAR_BIT)};
	return fetch_operand(&translation, text + prefix_length);
}

/* An operand may hold spaces. Where sizes are given, only the next size ends it. */
static size_t argument_length(const char *text)
{
	bool has_sizes = size_prefix_length(text) > 0, in_brackets = false;
	size_t length = 0;
	for (; text[length]; length++) {
		if (text[length] == '[' || text[length] == ']')
			in_brackets = text[length] == '[';
		if (text[length] == ' ' &&
		    (has_sizes ? size_prefix_length(text + length + 1) > 0 : !in_brackets))
			break;
	}
	while (length > 0 && text[length - 1] == ' ')
		length--;
	return length;
}

struct dwfind_error *marker_arguments(struct image *image, const struct marker *marker,
				      struct arena *arena, struct marker_arguments *arguments)
{
	AUTO_VECTOR VECTOR(struct marker_argument) items = {0};
	const char *rest = marker->arguments;
	for (rest += strspn(rest, " "); *rest; rest += strspn(rest, " ")) {
		size_t length = argument_length(rest);
		struct marker_argument argument = {
			.name = arena_printf(arena, "arg%zu", items.count + 1)};
		char *text = arena_strndup(arena, rest, length);
		TRY_ALLOC(argument.name && text);
		TRY(translate((struct translation){.image = image,
						   .arch = image_arch(image),
						   .marker = marker,
						   .maker = {arena, image_arch(image)},
						   .argument = &argument},
			      text));
		if (argument.refusal)
			TRY_ALLOC(argument.refusal = arena_printf(
					  arena, "%s (%.*s)", argument.refusal, (int)length, rest));
		TRY(VECTOR_PUSH(&items, argument));
		rest += length;
	}
	*arguments = (struct marker_arguments){.count = items.count};
	if (items.count)
		TRY_ALLOC(arguments->items = arena_copy(arena, items.items, items.count,
							sizeof(*items.items)));
	return NULL;
}
