#include "backends/bpftrace/expression.h"

#include "backends/format.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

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
static const struct dwfind_term *make_plain(void *data, const struct dwfind_term *term)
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
	case DWFIND_TERM_SELECT: {
		/* LLVM makes of "?:" on two registers a load that the verifier refuses. */
		const struct dwfind_term *zero = term_constant(maker, 0), *c = term->operands[2];
		const struct dwfind_term *mask =
			term_operate(maker, DWFIND_TERM_SUBTRACT, zero,
				     term_operate(maker, DWFIND_TERM_LESS, zero, a));
		return term_operate(maker, DWFIND_TERM_XOR, c,
				    term_operate(maker, DWFIND_TERM_AND, mask,
						 term_operate(maker, DWFIND_TERM_XOR, b, c)));
	}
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

static struct dwfind_error *reach(const struct site_scope *scope, struct value *value,
				  const struct dwfind_term *term, bool is_place,
				  const struct dwfind_term **reached)
{
	struct term_maker maker = *scope_maker(scope);
	if (value->missing)
		return NULL;
	TRY(value_reach(scope, value, term_rewrite(&maker, term, make_plain, &maker), &term));
	if (value->missing)
		return NULL;
	*reached = term;
	return term_find(is_place && term->operands[0] ? term->operands[0] : term, is_odd_load)
		       ? value_lose(scope, term_missing(LOSS_UNSUPPORTED), value)
		       : NULL;
}

static bool is_argument(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_ARGUMENT;
}

struct dwfind_error *bpftrace_record(const struct site_scope *scope,
				     const struct argument_request *request, struct value *value)
{
	TRY(value_choose_format(scope, request, value));
	if (value->missing)
		return NULL;
	if (scope->is_return && term_find(value->term, is_argument))
		return value_lose(scope, term_missing(LOSS_RETURNED), value);
	if (value->term->kind == DWFIND_TERM_ARGUMENT && value->term->number == 0)
		return site_scope_failure(scope, value);
	if (value->declared.format >= FORMAT_DENTRY)
		return value_refuse(
			scope, value, DWFIND_ERROR_REFUSED,
			"only tracefs has that type; follow the members to d_name.name:string");
	if (request && request->kind == REQUEST_RAW && term_is_missing(value->term))
		return value_refuse(scope, value, DWFIND_ERROR_REFUSED,
				    "bpftrace has no form for it");
	if (value->object.bit_size && value->object.type.is_signed)
		value->declared = (struct fetch_type){FORMAT_SIGNED, .bits = value->declared.bits};
	value->type = value->declared;
	TRY(reach(scope, value, value->term, fetch_type_is_in_place(value->type), &value->reached));
	return value->length ? reach(scope, value, value->length, false, &value->length) : NULL;
}

void expression_writer_release(struct expression_writer *writer)
{
	text_release(&writer->statements);
	vector_release(&writer->variables);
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

/*
 * What follows keeps every expression a uint64, with just the casts that this needs. bpftrace 0.27
 * warns of any other, gives small types to literals, and takes a difference as signed.
 */

static void write_constant(const struct expression_writer *writer, uint64_t number, bool is_typed)
{
	const char *cast = (int64_t)number < 0 ? "(uint64)(int64)" : is_typed ? "(uint64)" : "";
	text_printf(writer->text, "%s0x%" PRIx64, cast, number);
}

/* Only a small one says nothing of which half of the address space a sum is in. */
static const struct dwfind_term *split_offset(const struct dwfind_term *term, int64_t *offset)
{
	uint64_t addend;
	const struct dwfind_term *base = term_split_sum(term, &addend);
	bool is_small = addend == sign_extended(addend, 32);
	*offset = is_small ? (int64_t)addend : 0;
	return is_small ? base : term;
}

static void open_sum(const struct expression_writer *writer, int64_t offset)
{
	text_append(writer->text, offset < 0 ? "(uint64)((int64)" : "");
}

static void close_sum(const struct expression_writer *writer, int64_t offset)
{
	if (offset)
		text_printf(writer->text, offset < 0 ? " - %" PRIu64 ")" : " + %" PRIu64,
			    offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
}

/* Counts from 1; 0 for a term that no variable holds. */
static size_t variable_of(const struct expression_writer *writer, const struct dwfind_term *term)
{
	VECTOR_FOREACH(held, &writer->variables) {
		if (*held == term)
			return (size_t)(held - writer->variables.items) + 1;
	}
	return 0;
}

enum space {
	SPACE_KERNEL,
	SPACE_USER,
	SPACE_EITHER,
};

/* No debuginfo marks a __user pointer, so a kprobe goes by the address, as tracefs does. */
static enum space space_of(const struct expression_writer *writer, const struct dwfind_term *load,
			   const struct dwfind_term *base)
{
	const struct arch *arch = writer->arch;
	if (load->is_user || writer->is_uprobe)
		return SPACE_USER;
	bool is_stack =
		base->kind == DWFIND_TERM_REGISTER && (int)base->number == arch->stack_pointer;
	bool has_halves = word_bits(arch) == NUMBER_BITS && arch->elf_machine != EM_S390;
	return has_halves && !is_stack && base->kind != DWFIND_TERM_SYMBOL ? SPACE_EITHER
									   : SPACE_KERNEL;
}

static void write_term(struct expression_writer *writer, const struct dwfind_term *term);

/* NOLINTBEGIN(misc-no-recursion): the weight of a tree is bounded. */

static void write_operand(struct expression_writer *writer, const struct dwfind_term *term)
{
	bool is_compound =
		!variable_of(writer, term) &&
		(term_is_operator(term) || (term->kind == DWFIND_TERM_SYMBOL && term->number));
	text_append(writer->text, is_compound ? "(" : "");
	write_term(writer, term);
	text_append(writer->text, is_compound ? ")" : "");
}

static void hold_in_variable(struct expression_writer *writer, const struct dwfind_term *term)
{
	if (term->weight == 1 || variable_of(writer, term))
		return;
	AUTO_TEXT struct text value = {0};
	struct text *outer = writer->text;
	writer->text = &value;
	write_term(writer, term);
	writer->text = outer;
	AUTO_ERROR struct dwfind_error *error = VECTOR_PUSH(&writer->variables, term);
	text_printf(&writer->statements, "\t$p%zu = %s;\n", writer->variables.count,
		    text_string(&value));
	writer->statements.failed |= error || value.failed;
}

/* `reader` and `end` stand around the pointer: "*(uint8 *)" and "", or "str(" and ")". */
static void write_read(struct expression_writer *writer, const struct dwfind_term *load,
		       const char *reader, const char *end)
{
	int64_t offset;
	const struct dwfind_term *base = split_offset(load->operands[0], &offset);
	enum space space = space_of(writer, load, base);
	if (space == SPACE_EITHER) {
		hold_in_variable(writer, base);
		text_append(writer->text, "((int64)");
		write_operand(writer, base);
		text_append(writer->text, " < 0 ? ");
	}
	for (enum space each = SPACE_KERNEL; each < SPACE_EITHER; each++) {
		if (space != SPACE_EITHER && space != each)
			continue;
		text_printf(writer->text, "%s%s(", reader, each == SPACE_USER ? "uptr" : "kptr");
		write_term(writer, load->operands[0]);
		text_printf(writer->text, ")%s", end);
		if (space == SPACE_EITHER)
			text_append(writer->text, each == SPACE_KERNEL ? " : " : ")");
	}
}

static void write_load(struct expression_writer *writer, const struct dwfind_term *load,
		       bool is_signed)
{
	char reader[sizeof("*(uint64 *)")];
	(void)snprintf(reader, sizeof(reader), "*(%sint%u *)", is_signed ? "" : "u",
		       (uint8_t)load->bits % 100U);
	write_read(writer, load, reader, "");
}

static void write_operation(struct expression_writer *writer, const struct dwfind_term *term)
{
	static const struct {
		const char *before, *between, *after;
	} forms[] = {
		[DWFIND_TERM_ADD] = {"", " + ", ""},
		[DWFIND_TERM_SUBTRACT] = {"(uint64)((int64)", " - (int64)", ")"},
		[DWFIND_TERM_MULTIPLY] = {"", " * ", ""},
		[DWFIND_TERM_DIVIDE] = {"", " / ", ""},
		[DWFIND_TERM_REMAINDER] = {"", " % ", ""},
		[DWFIND_TERM_AND] = {"", " & ", ""},
		[DWFIND_TERM_OR] = {"", " | ", ""},
		[DWFIND_TERM_XOR] = {"", " ^ ", ""},
		[DWFIND_TERM_SHIFT_LEFT] = {"", " << ", ""},
		[DWFIND_TERM_SHIFT_RIGHT] = {"", " >> ", ""},
		[DWFIND_TERM_EQUAL] = {"(uint64)(", " == ", ")"},
		[DWFIND_TERM_LESS] = {"(uint64)(", " < ", ")"},
	};
	int64_t offset;
	if (split_offset(term, &offset) != term) {
		open_sum(writer, offset);
		write_operand(writer, term->operands[0]);
		close_sum(writer, offset);
		return;
	}
	const struct dwfind_term *second = term->operands[1];
	text_append(writer->text, forms[term->kind].before);
	write_operand(writer, term->operands[0]);
	text_append(writer->text, forms[term->kind].between);
	if (second->kind == DWFIND_TERM_CONSTANT)
		write_constant(writer, second->number, false);
	else
		write_operand(writer, second);
	text_append(writer->text, forms[term->kind].after);
}

static void write_term(struct expression_writer *writer, const struct dwfind_term *term)
{
	struct text *text = writer->text;
	if (variable_of(writer, term)) {
		text_printf(text, "$p%zu", variable_of(writer, term));
		return;
	}
	switch (term->kind) {
	case DWFIND_TERM_CONSTANT:
		write_constant(writer, term->number, true);
		break;
	case DWFIND_TERM_SYMBOL:
		open_sum(writer, (int64_t)term->number);
		text_printf(text, "kaddr(\"%s\")", term->name);
		close_sum(writer, (int64_t)term->number);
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
		text_append(text, term->bits < NUMBER_BITS ? "(uint64)" : "");
		write_load(writer, term, false);
		break;
	default:
		write_operation(writer, term);
	}
}

/* NOLINTEND(misc-no-recursion) */

void bpftrace_write_number(struct expression_writer *writer, const struct dwfind_term *term,
			   unsigned bits, bool is_signed)
{
	if (term->kind == DWFIND_TERM_LOAD && term->bits == bits) {
		write_load(writer, term, is_signed);
	} else if (bits == NUMBER_BITS && !is_signed) {
		write_term(writer, term);
	} else {
		text_printf(writer->text, "(%sint%u)", is_signed ? "" : "u", bits);
		write_operand(writer, term);
	}
}

/* Versions differ in whether the length of str() counts a NUL, but not in that of buf(). */
void bpftrace_write_string(struct expression_writer *writer, const struct dwfind_term *load,
			   const struct dwfind_term *length)
{
	if (!length) {
		write_read(writer, load, "str(", ")");
		return;
	}
	text_append(writer->text, load->is_user || writer->is_uprobe ? "buf(uptr(" : "buf(kptr(");
	write_term(writer, load->operands[0]);
	text_append(writer->text, "), ");
	write_term(writer, length);
	text_append(writer->text, ")");
}
