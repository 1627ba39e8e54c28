#include "address/cfi_rules.h"

#include "dwarf/values/expression_text.h"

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

static const char *register_name(const struct image *image, unsigned number, struct arena *arena)
{
	AUTO_TEXT struct text name = {0};
	register_write(image, number, &name);
	return text_finish(&name, arena);
}

/* In the order of evaluation: "rsp+8, deref". */
static const char *spell_expression(const struct image *image, struct bytes bytes,
				    struct arena *arena)
{
	AUTO_TEXT struct text text = {0};
	const struct arch *arch = image_arch(image);
	uint8_t size = arch ? arch->address_size : sizeof(uint64_t);
	if (!expression_write(image, bytes, (struct operand_sizes){size, size}, EXPRESSION_IN_BRIEF,
			      &text))
		text_append(&text, "(undecodable)");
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
