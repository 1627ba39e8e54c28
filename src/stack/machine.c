#include "stack/machine.h"

uint64_t slot_bit(const struct arch *arch, uint64_t number)
{
	if (number < GENERAL_REGISTERS)
		return UINT64_C(1) << number;
	bool is_link =
		arch->link_register != NO_REGISTER && number == (uint64_t)arch->link_register;
	return is_link ? UINT64_C(1) << GENERAL_REGISTERS : 0;
}

bool registers_get(const struct registers *registers, uint64_t number, uint64_t *value)
{
	const struct arch *arch = registers->arch;
	if (arch->program_counter != NO_REGISTER && number == (uint64_t)arch->program_counter) {
		*value = registers->pc;
		return registers->has_pc;
	}
	uint64_t bit = slot_bit(arch, number) & registers->known;
	if (bit)
		*value = registers->values[__builtin_ctzll(bit)];
	return bit != 0;
}

void registers_set(struct registers *registers, uint64_t number, uint64_t value)
{
	uint64_t bit = slot_bit(registers->arch, number);
	if (bit) {
		registers->values[__builtin_ctzll(bit)] = to_word(registers->arch, value);
		registers->known |= bit;
	} else if (number == LAYOUT_PC) {
		registers->pc = to_word(registers->arch, value);
		registers->has_pc = true;
	} else if (number == LAYOUT_THREAD_POINTER) {
		registers->thread_pointer = value;
	}
}

void registers_forget(struct registers *registers, uint64_t number)
{
	registers->known &= ~slot_bit(registers->arch, number);
}

void registers_load(struct registers *registers, struct register_list layout, struct bytes words)
{
	const struct arch *arch = registers->arch;
	struct cursor cursor = cursor_over(words, arch->big_endian);
	for (size_t i = 0; i < layout.count && cursor_left(&cursor) >= arch->address_size; i++)
		registers_set(registers, layout.items[i], cursor_uint(&cursor, arch->address_size));
}

bool memory_read_uint(const struct memory *memory, const struct arch *arch, uint64_t address,
		      unsigned size, uint64_t *value)
{
	uint8_t buffer[sizeof(*value)];
	if (size > sizeof(buffer) ||
	    !memory->read(memory->data, to_word(arch, address), buffer, size))
		return false;
	struct cursor cursor = cursor_over((struct bytes){buffer, size}, arch->big_endian);
	*value = cursor_uint(&cursor, size);
	return true;
}
