/* Reading a dump: "RAX: 0000000000000001", "RSP: 0018:ffffc90000013e38" or "x9 : 0000000000000001".
 */
#include "address/logs/oops_registers.h"

#include "address/logs/log_line.h"
#include "base/text.h"

#include <strings.h>

/* The general register that the kernel prints last. Other machines have rows with no names. */
static const char *last_register(const struct arch *arch)
{
	switch (arch->elf_machine) {
	case EM_X86_64:
		return "r15";
	case EM_386:
		return "esp";
	case EM_AARCH64:
		return "x0";
	case EM_ARM:
		return "r0";
	case EM_RISCV:
		return "t6";
	default:
		return "";
	}
}

static int register_named(const struct arch *arch, const char *word, size_t length)
{
	char name[sizeof("rax")];
	if (length >= sizeof(name))
		return NO_REGISTER;
	memcpy(name, word, length);
	name[length] = '\0';
	if (length == strlen("R08") && name[1] == '0')
		memmove(name + 1, name + 2, sizeof("8"));
	for (int number = 0; number < MAX_DUMPED_REGISTERS; number++) {
		const struct arch_register *known = arch_register(arch, (uint64_t)number);
		if (known && strcasecmp(known->name, name) == 0)
			return number;
	}
	return NO_REGISTER;
}

/* A line that was cut short must not give a shorter number. */
static bool parse_value(const char *text, const struct arch *arch, uint64_t *value)
{
	const char *start = skip_text(text + (*text == ' '), ": ");
	start = skip_text(skip_hex(start, "", NULL), ":") ?: start;
	const char *end = skip_hex(start, "", value);
	return end && end - start == (ptrdiff_t)2 * arch->address_size && !is_word_character(*end);
}

const char *register_dump_read(struct register_dump *dump, const struct arch *arch,
			       const char *record)
{
	const char *first = NULL;
	for (const char *word = record, *end; *word; word = end + (end == word)) {
		for (end = word; is_word_character(*end);)
			end++;
		uint64_t value;
		if (end == word || !parse_value(end, arch, &value))
			continue;
		int number = register_named(arch, word, (size_t)(end - word));
		if (number == NO_REGISTER)
			continue;
		first = first ?: word;
		dump->has_repeat |= dump->known >> number & 1;
		dump->known |= UINT32_C(1) << number;
		dump->values[number] = value;
		dump->is_complete |= strcmp(arch_register(arch, (uint64_t)number)->name,
					    last_register(arch)) == 0;
	}
	return first;
}
