#include "backends/tracefs/fetch.h"

#include "backends/format.h"
#include "backends/tracefs/dialect.h"

#include <elf.h>
#include <inttypes.h>

enum {
	MAX_PARTS_TRIED = 16,
};

struct writer {
	const struct site_scope *scope;
	const struct arch *arch;
	struct value *value;
	bool is_operand; /* Of a marker. */
	struct text fetch;
};

static void writer_release(struct writer *writer)
{
	text_release(&writer->fetch);
}

/* Whether a probe has the term at hand, with nothing added to it. */
static bool is_base(const struct dwfind_term *term)
{
	return term->kind >= DWFIND_TERM_CONSTANT && term->kind <= DWFIND_TERM_RESULT;
}

bool tracefs_is_chain(const struct arch *arch, const struct dwfind_term *address)
{
	uint64_t offset;
	while ((address = term_split_sum(address, &offset))->kind == DWFIND_TERM_LOAD &&
	       address->bits == word_bits(arch))
		address = address->operands[0];
	return is_base(address);
}

static bool is_fetchable(const struct arch *arch, struct field field, unsigned bits)
{
	const struct dwfind_term *source = field.source;
	bool is_whole = field.shift == 0 && field.width == bits;
	if (field.is_signed && (field.shift || !is_number_width(field.width)))
		return false;
	if (source->kind == DWFIND_TERM_LOAD)
		return (is_whole || is_number_width(source->bits)) &&
		       tracefs_is_chain(arch, source->operands[0]);
	return is_base(source) && (is_whole || (source->kind != DWFIND_TERM_ADDRESS &&
						field.shift + field.width <= word_bits(arch)));
}

static enum loss number_loss(const struct arch *arch, const struct dwfind_term *term, uint64_t bits)
{
	const struct dwfind_term *lost = term_first_loss(term);
	if (lost)
		return term_loss(lost);
	return is_fetchable(arch, term_field(term, (unsigned)bits), (unsigned)bits) ? LOSS_NONE
										    : LOSS_COMPUTED;
}

enum loss tracefs_loss(const struct term_maker *maker, const struct object *object)
{
	uint64_t bits = 8 * object->type.size, step = word_bits(maker->arch) / 2;
	if (object->whole->kind != DWFIND_TERM_PIECE && !is_number_width(bits))
		bits = 8;
	enum loss loss = number_loss(maker->arch, object_bits(maker, object, 0, bits), bits);
	for (uint64_t at = 0;
	     loss && !type_is_scalar(&object->type) && at < bits && at < MAX_PARTS_TRIED * step;
	     at += step)
		if (!number_loss(maker->arch, object_bits(maker, object, at, 8), 8))
			return LOSS_NONE;
	return loss;
}

/* As perf does, since older i386 kernels give no true stack pointer as a register. */
static void write_base(const struct arch *arch, const struct dwfind_term *base, bool is_operand,
		       struct text *fetch)
{
	if (base->kind == DWFIND_TERM_ARGUMENT)
		text_printf(fetch, "$arg%" PRIu64, base->number);
	else if (base->kind == DWFIND_TERM_RESULT)
		text_append(fetch, "$retval");
	else if (arch->elf_machine == EM_386 && (int)base->number == arch->stack_pointer &&
		 !is_operand)
		text_append(fetch, "$stack");
	else
		text_printf(fetch, "%%%s", base->name);
}

/* Outermost first. A load at a symbol or a constant has a form of its own. */
static void write_load(const struct arch *arch, const struct dwfind_term *load, bool is_operand,
		       struct text *fetch)
{
	unsigned bits = word_bits(arch), open = 0;
	for (; load->kind == DWFIND_TERM_LOAD; open++) {
		uint64_t offset;
		const struct dwfind_term *base = term_split_sum(load->operands[0], &offset);
		if (base->kind == DWFIND_TERM_SYMBOL) {
			text_printf(fetch, "@%s%+" PRId64, base->name, (int64_t)base->number);
			break;
		}
		if (base->kind == DWFIND_TERM_CONSTANT) {
			text_printf(fetch, "@0x%" PRIx64, base->number & low_bits(bits));
			break;
		}
		offset = sign_extended(offset, bits);
		text_printf(fetch, "%c%s%" PRIu64 "(", (int64_t)offset < 0 ? '-' : '+',
			    load->is_user ? "u" : "", (int64_t)offset < 0 ? -offset : offset);
		load = base;
	}
	if (load->kind != DWFIND_TERM_LOAD)
		write_base(arch, load, is_operand, fetch);
	while (open-- > 0)
		text_append(fetch, ")");
}

void tracefs_write_fetch(const struct arch *arch, const struct dwfind_term *term,
			 struct text *fetch)
{
	write_load(arch, term, false, fetch);
}

static struct dwfind_error *write_constant(struct writer *writer, uint64_t number)
{
	struct value *value = writer->value;
	if (value->type.bits > word_bits(writer->arch) && number > UINT32_MAX &&
	    !writer->is_operand)
		return value_refuse(writer->scope, value, DWFIND_ERROR_REFUSED,
				    "it is the constant %#" PRIx64
				    ", which is too wide for a 32-bit kernel",
				    number);
	if (value->object.type.is_signed || writer->is_operand)
		text_printf(&writer->fetch, "\\%" PRId64, (int64_t)number);
	else
		text_printf(&writer->fetch, "\\%" PRIu64, number);
	return NULL;
}

/* tracefs can add to a pointer on the way through it. */
static struct dwfind_error *refuse_computed(struct writer *writer, const struct dwfind_term *term)
{
	struct value *value = writer->value;
	const char *hint = value->object.type.kind == DWFIND_TYPE_POINTER &&
					   tracefs_is_chain(writer->arch, term)
				   ? ", though it can read through this one"
				   : "";
	uint64_t addend;
	const struct dwfind_term *base = term_split_sum(term, &addend);
	bool is_negative = (int64_t)addend < 0;
	if (term->kind == DWFIND_TERM_OR && value->object.whole->kind == DWFIND_TERM_PIECE)
		return value_lose(writer->scope, term_missing(LOSS_SPLIT), value);
	if (base->kind == DWFIND_TERM_REGISTER)
		TRY(value_refuse(writer->scope, value, DWFIND_ERROR_REFUSED,
				 "it is computed as %%%s %c %" PRIu64
				 ", and tracefs cannot add to a value%s",
				 base->name, is_negative ? '-' : '+',
				 is_negative ? -addend : addend, hint));
	else
		TRY(value_refuse(writer->scope, value, DWFIND_ERROR_REFUSED,
				 "it is computed from other values, and tracefs cannot compute%s",
				 hint));
	value->loss = LOSS_COMPUTED;
	return NULL;
}

static const char shown_unsigned[] = "it is signed, but tracefs shows a bit-field as unsigned";

/* The type that takes a field out of its source. False where none would show its number. */
static bool choose_type(const struct writer *writer, struct field field)
{
	struct value *value = writer->value;
	struct fetch_type *type = &value->type;
	bool is_signed = type->format == FORMAT_SIGNED;
	if (type->format != FORMAT_BIT_FIELD && field.shift == 0 && field.width == value->bits)
		return true;
	if (type->format > FORMAT_BIT_FIELD || (field.is_signed && !is_signed))
		return false;
	if (type->format != FORMAT_BIT_FIELD && field.shift == 0 && is_number_width(field.width)) {
		type->format = is_signed && !field.is_signed ? FORMAT_UNSIGNED : type->format;
		type->bits = (uint8_t)field.width;
		return true;
	}
	if (is_signed && field.width == value->bits)
		value->caveat = shown_unsigned;
	*type = (struct fetch_type){FORMAT_BIT_FIELD, type->bits, (uint8_t)field.width,
				    (uint8_t)field.shift, 0};
	if (field.source->kind == DWFIND_TERM_LOAD)
		type->bits = (uint8_t)field.source->bits;
	else if (field.shift + field.width > type->bits)
		type->bits = (uint8_t)word_bits(writer->arch);
	return true;
}

static struct dwfind_error *write_number(struct writer *writer, const struct dwfind_term *term)
{
	struct value *value = writer->value;
	struct field field = term_field(term, value->bits);
	if (value->object.bit_size && value->object.type.is_signed) {
		value->caveat = shown_unsigned;
		field = term_field(term, (unsigned)value->object.bit_size);
	}
	if (term->kind == DWFIND_TERM_CONSTANT)
		return write_constant(writer, term->number);
	if (term_field(value->term, value->bits).source->kind == DWFIND_TERM_ADDRESS)
		return value_refuse(writer->scope, value, DWFIND_ERROR_REFUSED,
				    "it is the address of a global, which tracefs can read through "
				    "but not record");
	if (!is_fetchable(writer->arch, field, value->bits) || !choose_type(writer, field))
		return refuse_computed(writer, term);

	const struct dwfind_term *source = field.source;
	if (source->kind == DWFIND_TERM_LOAD && value->type.format != FORMAT_BIT_FIELD) {
		struct object loaded = {.whole = source, .whole_bits = source->bits};
		source = object_bits(scope_maker(writer->scope), &loaded,
				     writer->arch->big_endian ? source->bits - field.width : 0,
				     field.width);
	}
	if (term_is_missing(source))
		return value_lose(writer->scope, source, value);
	write_load(writer->arch, source, writer->is_operand, &writer->fetch);
	return NULL;
}

/* A string or an array is read at an address, which the kernel wants written as a load. */
static void write_raw(struct writer *writer, const struct argument_request *request)
{
	struct fetch fetch;
	fetch_parse(request->expression, &fetch);
	bool needs_load = fetch_type_is_in_place(request->cast) && fetch.load_count == 0 &&
			  fetch.base != FETCH_COMM && fetch.base != FETCH_TEXT;
	writer->value->type.shift = request->cast.shift;
	text_printf(&writer->fetch, needs_load ? "+0(%s)" : "%s", request->expression);
}

static struct dwfind_error *write_fetch(struct writer *writer)
{
	struct value *value = writer->value;
	const struct dwfind_term *term;
	TRY(value_reach(writer->scope, value, value->term, &term));
	if (value->missing)
		return NULL;
	if (!fetch_type_is_in_place(value->type))
		return write_number(writer, term);
	if (!tracefs_is_chain(writer->arch, term->operands[0]))
		return refuse_computed(writer, term);
	write_load(writer->arch, term, writer->is_operand, &writer->fetch);
	return NULL;
}

struct dwfind_error *tracefs_record(const struct site_scope *scope,
				    const struct argument_request *request, struct value *value)
{
	CLEANUP(writer_release)
	struct writer writer = {scope, scope_maker(scope)->arch, value, .is_operand = !request};
	TRY(value_choose_format(scope, request, value));
	value->type = value->declared;
	if (request && request->kind == REQUEST_RAW)
		write_raw(&writer, request);
	else if (!value->missing)
		TRY(write_fetch(&writer));
	if (value->missing)
		return NULL;
	TRY_ALLOC(value->fetch = text_finish(&writer.fetch, scope->source->arena));
	TRY(dialect_adapt(scope, request, value));
	const char *excess = value->missing ? NULL : fetch_excess(value->fetch, value->type);
	return excess ? value_refuse(scope, value, DWFIND_ERROR_REFUSED, "%s", excess) : NULL;
}
