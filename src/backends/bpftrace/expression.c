#include "backends/bpftrace/expression.h"

#include "backends/format.h"

#include <elf.h>
#include <inttypes.h>

static const uint64_t top_bit = UINT64_C(1) << (NUMBER_BITS - 1);

/* All ones for a negative number, and else 0. */
static const struct dwfind_term *sign_mask(const struct term_maker *maker,
					   const struct dwfind_term *term)
{
	return term_operate(
		maker, DWFIND_TERM_SUBTRACT, term_constant(maker, 0),
		term_with_constant(maker, DWFIND_TERM_SHIFT_RIGHT, term, NUMBER_BITS - 1));
}

/* (term ^ bias) - bias, which extends a sign bit or, with all ones, negates. */
static const struct dwfind_term *unbias(const struct term_maker *maker,
					const struct dwfind_term *term,
					const struct dwfind_term *bias)
{
	return term_operate(maker, DWFIND_TERM_SUBTRACT,
			    term_operate(maker, DWFIND_TERM_XOR, term, bias), bias);
}

/* BPF divides only unsigned numbers, and versions of bpftrace differ in what they take as signed.
 */
static const struct dwfind_term *make_unsigned(void *data, const struct dwfind_term *term)
{
	const struct term_maker *maker = data;
	const struct dwfind_term *a = term->operands[0], *b = term->operands[1];
	switch (term->kind) {
	case DWFIND_TERM_SIGN_EXTEND:
		return unbias(maker, term_extend(maker, a, (unsigned)b->number, false),
			      term_constant(maker, top_bit >> (NUMBER_BITS - b->number)));
	case DWFIND_TERM_SHIFT_RIGHT_SIGNED:
		return unbias(maker, term_operate(maker, DWFIND_TERM_SHIFT_RIGHT, a, b),
			      term_operate(maker, DWFIND_TERM_SHIFT_RIGHT,
					   term_constant(maker, top_bit), b));
	case DWFIND_TERM_LESS_SIGNED:
		return term_operate(maker, DWFIND_TERM_LESS,
				    term_with_constant(maker, DWFIND_TERM_XOR, a, top_bit),
				    term_with_constant(maker, DWFIND_TERM_XOR, b, top_bit));
	case DWFIND_TERM_DIVIDE_SIGNED:
	case DWFIND_TERM_REMAINDER_SIGNED: {
		bool is_quotient = term->kind == DWFIND_TERM_DIVIDE_SIGNED;
		const struct dwfind_term *size = term_operate(
			maker, is_quotient ? DWFIND_TERM_DIVIDE : DWFIND_TERM_REMAINDER,
			unbias(maker, a, sign_mask(maker, a)),
			unbias(maker, b, sign_mask(maker, b)));
		return unbias(maker, size,
			      sign_mask(maker, is_quotient
						       ? term_operate(maker, DWFIND_TERM_XOR, a, b)
						       : a));
	}
	default:
		return term;
	}
}

static bool is_odd_load(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_LOAD && !is_number_width(term->bits);
}

struct dwfind_error *bpftrace_record(const struct site_scope *scope,
				     const struct argument_request *request, struct value *value)
{
	struct term_maker maker = *scope_maker(scope);
	const struct dwfind_term *term = NULL;
	TRY(value_choose_format(scope, request, value));
	if (value->term && request && request->kind == REQUEST_RAW && term_is_missing(value->term))
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "bpftrace has no form for it");
	if (value->term)
		TRY(value_reach(scope, value,
				term_rewrite(&maker, value->term, make_unsigned, &maker), &term));
	if (!term || value->missing)
		return NULL;
	if (value->object.bit_size && value->object.type.is_signed)
		value->declared = (struct fetch_type){FORMAT_SIGNED, .bits = value->declared.bits};
	value->type = value->declared;
	value->reached = term;
	bool is_place = fetch_type_is_in_place(value->type) && term->kind == DWFIND_TERM_LOAD;
	return term_find(is_place ? term->operands[0] : term, is_odd_load)
		       ? value_lose(scope, term_missing(LOSS_UNSUPPORTED), value)
		       : NULL;
}

/* bpftrace numbers the registers of arm64 and ppc64 as r0, r1 and so on. */
static void write_register(const struct expression_writer *writer, const char *name)
{
	const char *prefix = writer->arch->elf_machine == EM_AARCH64 ? "x"
			     : writer->arch->elf_machine == EM_PPC64 ? "gpr"
								     : "r";
	size_t skipped = starts_with(name, prefix) ? strlen(prefix) : 0;
	text_printf(writer->text, "reg(\"%s%s\")", skipped ? "r" : "", name + skipped);
}

static void write_offset(const struct expression_writer *writer, uint64_t offset)
{
	bool is_negative = (int64_t)offset < 0;
	if (offset)
		text_printf(writer->text, " %c %" PRIu64, is_negative ? '-' : '+',
			    is_negative ? -offset : offset);
}

static void write_term(const struct expression_writer *writer, const struct dwfind_term *term);

/* NOLINTBEGIN(misc-no-recursion): the weight of a tree is bounded. */

static void write_operand(const struct expression_writer *writer, const struct dwfind_term *term)
{
	bool is_compound = term_is_operator(term) || term->kind == DWFIND_TERM_SYMBOL;
	text_append(writer->text, is_compound ? "(" : "");
	write_term(writer, term);
	text_append(writer->text, is_compound ? ")" : "");
}

static void write_place(const struct expression_writer *writer, const struct dwfind_term *load)
{
	text_append(writer->text, load->is_user || writer->is_uprobe ? "uptr(" : "kptr(");
	write_term(writer, load->operands[0]);
	text_append(writer->text, ")");
}

static void write_load(const struct expression_writer *writer, const struct dwfind_term *load,
		       bool is_signed)
{
	text_printf(writer->text, "*(%sint%" PRIu64 " *)", is_signed ? "" : "u", load->bits);
	write_place(writer, load);
}

static void write_operation(const struct expression_writer *writer, const struct dwfind_term *term)
{
	static const char *const signs[] = {
		[DWFIND_TERM_ADD] = " + ",	   [DWFIND_TERM_SUBTRACT] = " - ",
		[DWFIND_TERM_MULTIPLY] = " * ",	   [DWFIND_TERM_DIVIDE] = " / ",
		[DWFIND_TERM_REMAINDER] = " % ",   [DWFIND_TERM_AND] = " & ",
		[DWFIND_TERM_OR] = " | ",	   [DWFIND_TERM_XOR] = " ^ ",
		[DWFIND_TERM_SHIFT_LEFT] = " << ", [DWFIND_TERM_SHIFT_RIGHT] = " >> ",
		[DWFIND_TERM_EQUAL] = " == ",	   [DWFIND_TERM_LESS] = " < ",
		[DWFIND_TERM_SELECT] = " != 0 ? ",
	};
	uint64_t offset;
	const struct dwfind_term *base = term_split_sum(term, &offset);
	write_operand(writer, term->operands[0]);
	if (base != term) {
		write_offset(writer, offset);
		return;
	}
	text_append(writer->text, signs[term->kind]);
	write_operand(writer, term->operands[1]);
	if (term->operands[2]) {
		text_append(writer->text, " : ");
		write_operand(writer, term->operands[2]);
	}
}

static void write_term(const struct expression_writer *writer, const struct dwfind_term *term)
{
	struct text *text = writer->text;
	switch (term->kind) {
	case DWFIND_TERM_CONSTANT:
		text_printf(text, "0x%" PRIx64, term->number);
		break;
	case DWFIND_TERM_SYMBOL:
		text_printf(text, "kaddr(\"%s\")", term->name);
		write_offset(writer, term->number);
		break;
	case DWFIND_TERM_REGISTER:
		write_register(writer, term->name);
		break;
	case DWFIND_TERM_ARGUMENT:
		text_printf(text, "arg%" PRIu64, term->number - 1);
		break;
	case DWFIND_TERM_RESULT:
		text_append(text, "retval");
		break;
	case DWFIND_TERM_LOAD:
		write_load(writer, term, false);
		break;
	default:
		write_operation(writer, term);
	}
}

/* NOLINTEND(misc-no-recursion) */

void bpftrace_write_number(const struct expression_writer *writer, const struct dwfind_term *term,
			   unsigned bits, bool is_signed)
{
	if (term->kind == DWFIND_TERM_LOAD && term->bits == bits) {
		write_load(writer, term, is_signed);
		return;
	}
	text_printf(writer->text, "(%sint%u)(", is_signed ? "" : "u", bits);
	write_term(writer, term);
	text_append(writer->text, ")");
}

void bpftrace_write_string(const struct expression_writer *writer, const struct dwfind_term *load)
{
	text_append(writer->text, "str(");
	write_place(writer, load);
	text_append(writer->text, ")");
}
