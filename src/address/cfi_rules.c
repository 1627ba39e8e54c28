#include "address/cfi_rules.h"

#include "base/text.h"
#include "dwarf/names.h"
#include "dwarf/values/operations.h"

#include <dwarf.h>
#include <inttypes.h>

static const enum dwfind_cfi_rule_kind shown_kinds[] = {
	[CFI_UNSPECIFIED] = DWFIND_CFI_UNSPECIFIED,
	[CFI_UNDEFINED] = DWFIND_CFI_UNDEFINED,
	[CFI_SAME_VALUE] = DWFIND_CFI_SAME_VALUE,
	[CFI_OFFSET] = DWFIND_CFI_OFFSET,
	[CFI_VAL_OFFSET] = DWFIND_CFI_VAL_OFFSET,
	[CFI_REGISTER] = DWFIND_CFI_REGISTER,
	[CFI_EXPRESSION] = DWFIND_CFI_EXPRESSION,
	[CFI_VAL_EXPRESSION] = DWFIND_CFI_VAL_EXPRESSION,
};

static void append_register(struct text *text, const struct image *image, uint64_t number)
{
	const struct arch *arch = image_arch(image);
	const struct arch_register *known = arch ? arch_register(arch, number) : NULL;
	if (known)
		text_append(text, known->name);
	else
		text_printf(text, "reg%" PRIu64, number);
}

static const char *register_name(const struct image *image, unsigned number, struct arena *arena)
{
	AUTO_TEXT struct text name = {0};
	append_register(&name, image, number);
	return text_finish(&name, arena);
}

static void append_operation(struct text *text, const struct image *image, struct cursor *code)
{
	const struct arch *arch = image_arch(image);
	uint8_t size = arch ? arch->address_size : sizeof(uint64_t);
	const uint8_t *start = code->at;
	struct operation operation = operation_read(code, (struct operand_sizes){size, size});
	if (code->failed) {
		text_append(text, "(undecodable)");
	} else if (operation.code == DW_OP_bregx) {
		append_register(text, image, operation.first);
		text_printf(text, "%+" PRId64, (int64_t)operation.second);
	} else if (operation.code == DW_OP_regx) {
		append_register(text, image, operation.first);
	} else if (operation.code == DW_OP_constu) {
		text_printf(text, "%" PRIu64, operation.first);
	} else {
		struct constant_name name = operation_name(operation.code);
		text_append(text,
			    name.text + (starts_with(name.text, "DW_OP_") ? strlen("DW_OP_") : 0));
		if (code->at > start + 1)
			text_printf(text, " %" PRId64, (int64_t)operation.first);
	}
}

/* In the order of evaluation: "rsp+8, deref". */
static const char *spell_expression(const struct image *image, struct bytes bytes,
				    struct arena *arena)
{
	AUTO_TEXT struct text text = {0};
	struct cursor code = cursor_over(bytes, image_is_big_endian(image));
	for (const char *separator = ""; cursor_left(&code) > 0; separator = ", ") {
		text_append(&text, separator);
		append_operation(&text, image, &code);
	}
	return text_finish(&text, arena);
}

/* Brackets mean the memory at an address. */
static const char *spell_rule(const struct dwfind_cfi_rule *rule, bool is_cfa, struct arena *arena)
{
	switch (rule->kind) {
	case DWFIND_CFI_UNDEFINED:
		return "undefined";
	case DWFIND_CFI_SAME_VALUE:
		return "same";
	case DWFIND_CFI_OFFSET:
		return arena_printf(arena, "[cfa%+" PRId64 "]", rule->offset);
	case DWFIND_CFI_VAL_OFFSET:
		return arena_printf(arena, "cfa%+" PRId64, rule->offset);
	case DWFIND_CFI_REGISTER:
		return is_cfa ? arena_printf(arena, "%s%+" PRId64, rule->source, rule->offset)
			      : rule->source;
	case DWFIND_CFI_EXPRESSION:
		return arena_printf(arena, "[%s]", rule->expression);
	case DWFIND_CFI_VAL_EXPRESSION:
		return arena_printf(arena, "(%s)", rule->expression);
	default:
		return "unspecified";
	}
}

/* Puts the rule in front of `list`. */
static struct dwfind_error *show_rule(const struct image *image, const struct cfi_rule *rule,
				      bool is_cfa, struct arena *arena,
				      const struct dwfind_cfi_rule **list)
{
	struct dwfind_cfi_rule *shown;
	TRY_ALLOC(shown = ARENA_NEW(arena, struct dwfind_cfi_rule, 1));
	shown->next = *list;
	shown->number = rule->target;
	shown->kind = shown_kinds[rule->kind];
	TRY_ALLOC(shown->name = is_cfa ? "cfa" : register_name(image, rule->target, arena));
	if (rule->kind == CFI_REGISTER)
		TRY_ALLOC(shown->source = register_name(image, rule->source, arena));
	if (rule->kind == CFI_EXPRESSION || rule->kind == CFI_VAL_EXPRESSION)
		TRY_ALLOC(shown->expression = spell_expression(image, rule->expression, arena));
	else
		shown->offset = rule->offset;
	TRY_ALLOC(shown->text = spell_rule(shown, is_cfa, arena));
	*list = shown;
	return NULL;
}

struct dwfind_error *show_rules(const struct image *image, const struct cfi_row *row,
				struct arena *arena, struct dwfind_cfi_row *shown)
{
	struct cfi_rule return_rule = cfi_stated_rule(row, row->return_register);
	TRY(show_rule(image, &row->cfa, true, arena, &shown->cfa));
	TRY(show_rule(image, &return_rule, false, arena, &shown->return_address));
	for (size_t i = row->rule_count; i-- > 0;)
		if (row->rules[i].target != row->return_register)
			TRY(show_rule(image, &row->rules[i], false, arena, &shown->registers));
	return NULL;
}
