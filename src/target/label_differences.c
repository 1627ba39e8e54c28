#include "target/label_differences.h"

#include "target/relocations.h"

#include <limits.h>

static const struct {
	uint32_t first;
	uint32_t second;
	unsigned bits;
} pairs[] = {
	{R_RISCV_SET6, R_RISCV_SUB6, 6},    {R_RISCV_SET8, R_RISCV_SUB8, 8},
	{R_RISCV_SET16, R_RISCV_SUB16, 16}, {R_RISCV_SET32, R_RISCV_SUB32, 32},
	{R_RISCV_ADD8, R_RISCV_SUB8, 8},    {R_RISCV_ADD16, R_RISCV_SUB16, 16},
	{R_RISCV_ADD32, R_RISCV_SUB32, 32}, {R_RISCV_ADD64, R_RISCV_SUB64, 64},
};

/* The size of the field that the two fill, or 0 where they are no pair. */
static unsigned bits_of_pair(const struct relocation *first, const struct relocation *second)
{
	if (first->offset != second->offset || !first->symbol_section || !second->symbol_section)
		return 0;
	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (pairs[i].first == first->type && pairs[i].second == second->type)
			return pairs[i].bits;
	return 0;
}

/* A field of 6 bits shares its byte with an opcode. */
static void store(Elf_Data *data, uint64_t offset, unsigned bits, uint64_t value)
{
	size_t size = (bits + CHAR_BIT - 1) / CHAR_BIT;
	if (offset > data->d_size || size > data->d_size - offset)
		return;
	uint8_t *field = (uint8_t *)data->d_buf + offset;
	unsigned mask = bits < CHAR_BIT ? (1U << bits) - 1 : UINT8_MAX;
	for (size_t i = 0; i < size; i++, value >>= CHAR_BIT)
		field[i] = (uint8_t)((field[i] & ~mask) | (value & mask));
}

static void fill_from(struct relocation_table *table, Elf_Data *data)
{
	for (struct relocation first = {0}, second; next_relocation(table, &second);
	     first = second) {
		unsigned bits = bits_of_pair(&first, &second);
		if (bits == 0)
			continue;
		store(data, first.offset, bits,
		      relocation_target(&first) - relocation_target(&second));
		cancel_relocation(table, &first);
		cancel_relocation(table, &second);
	}
}

void fill_label_differences(const struct elf_file *file, const struct elf_section *section)
{
	if (file->header.e_machine != EM_RISCV || !section)
		return;
	Elf_Data *data = elf_getdata(section->handle, NULL);
	if (!data || !data->d_buf)
		return;
	for (struct relocation_table table = {0}; next_relocation_table_in(file, &table);)
		if (table.patched == section && table.has_addends)
			fill_from(&table, data);
}
