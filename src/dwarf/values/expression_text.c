#include "dwarf/values/expression_text.h"

#include "dwarf/names.h"

#include <dwarf.h>
#include <inttypes.h>

struct printer {
	const struct image *image;
	struct operand_sizes sizes;
	bool is_brief;
	bool is_nested;
	struct text *text;
};

void register_write(const struct image *image, uint64_t number, struct text *text)
{
	const struct arch *arch = image_arch(image);
	const struct arch_register *known = arch ? arch_register(arch, number) : NULL;
	if (known)
		text_append(text, known->name);
	else
		text_printf(text, "reg%" PRIu64, number);
}

void block_write(struct bytes block, struct text *text)
{
	for (size_t i = 0; i < block.size; i++)
		text_printf(text, "%s%02x", i > 0 ? " " : "", block.data[i]);
}

/* Registers and constants stand for themselves. False for any other operation. */
static bool write_leaf(const struct printer *printer, struct operation operation)
{
	if (operation.code == DW_OP_constu)
		text_printf(printer->text, "%" PRIu64, operation.first);
	else if (operation.code == DW_OP_regx || operation.code == DW_OP_bregx)
		register_write(printer->image, operation.first, printer->text);
	else
		return false;
	if (operation.code == DW_OP_bregx)
		text_printf(printer->text, "%+" PRId64, (int64_t)operation.second);
	return true;
}

/* `code` is as the file has it. */
static void write_operands(const struct printer *printer, uint8_t code, struct operation operation)
{
	struct text *text = printer->text;
	int64_t first = (int64_t)operation.first;
	bool is_based = code >= DW_OP_breg0 && code <= DW_OP_breg31;
	bool is_signed = operation.code == DW_OP_constu || code == DW_OP_fbreg;
	if (is_based)
		text_printf(text, " %+" PRId64, (int64_t)operation.second);
	else if (printer->is_brief || (is_signed && first < 0 && first >= INT32_MIN))
		text_printf(text, " %" PRId64, first);
	else if (code != DW_OP_implicit_value)
		text_printf(text, operation.first > UINT8_MAX ? " 0x%" PRIx64 : " %" PRIu64,
			    operation.first);
	if (operation.second != 0 && !is_based)
		text_printf(text, " %" PRId64, (int64_t)operation.second);
	if (operation.block.size > 0) {
		text_append(text, " ");
		block_write(operation.block, text);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): it goes one level deep. */
static bool write_operations(struct printer printer, struct bytes expression)
{
	struct cursor cursor = cursor_over(expression, image_is_big_endian(printer.image));
	for (const char *separator = ""; cursor_left(&cursor) > 0; separator = ", ") {
		const uint8_t *start = cursor.at;
		struct operation operation = operation_read(&cursor, printer.sizes);
		text_append(printer.text, separator);
		if (printer.is_brief && (cursor.failed || write_leaf(&printer, operation)))
			continue;
		struct constant_name name = operation_name(*start);
		bool is_cut = printer.is_brief && starts_with(name.text, "DW_OP_");
		text_append(printer.text, name.text + (is_cut ? strlen("DW_OP_") : 0));
		if (cursor.failed)
			break;
		if (!printer.is_nested &&
		    (*start == DW_OP_entry_value || *start == DW_OP_GNU_entry_value)) {
			struct printer inner = printer;
			inner.is_nested = true;
			text_append(printer.text, "(");
			if (!write_operations(inner, operation.block))
				return false;
			text_append(printer.text, ")");
		} else if (cursor.at > start + 1) {
			write_operands(&printer, *start, operation);
		}
	}
	return !cursor.failed;
}

bool expression_write(const struct image *image, struct bytes expression,
		      struct operand_sizes sizes, enum expression_style style, struct text *text)
{
	return write_operations(
		(struct printer){image, sizes, style == EXPRESSION_IN_BRIEF, false, text},
		expression);
}
