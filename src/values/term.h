/*
 * Making and taking apart the trees of <dwfind/values.h>. A missing operand makes its result
 * missing, and so does lack of memory, so no call here fails.
 */
#ifndef VALUES_TERM_H
#define VALUES_TERM_H

#include "arch/arch.h"
#include "base/arena.h"
#include "base/cursor.h"

#include <dwfind/values.h>

enum {
	NUMBER_BITS = 64,
};

/* Why a term is missing, which is its `number`, or why a probe cannot reach it. */
enum loss {
	LOSS_NONE,
	LOSS_OPTIMISED_OUT, /* It has no location anywhere. */
	LOSS_NOT_HERE,
	LOSS_UNINITIALISED,
	LOSS_IN_PROLOGUE, /* Its stack slot is not filled yet. */
	LOSS_DAMAGED,
	LOSS_DROPPED,  /* A clone no longer receives this parameter. */
	LOSS_RETURNED, /* Its function has. */
	LOSS_ENTRY_VALUE,
	LOSS_COMPUTED,	  /* In a way that the back end lacks. */
	LOSS_UNSUPPORTED, /* In a way that terms lack. */
	LOSS_SPLIT,
	LOSS_REGISTER, /* Where the term is missing, its operand is that register. */
	LOSS_THREAD_LOCAL,
	LOSS_IMPLICIT_POINTER,
	LOSS_NO_FRAME,
	LOSS_UNPLACED, /* Its type, or an earlier one, does not tell how it is passed. */
	LOSS_NO_MEMORY,
};

struct term_maker {
	struct arena *arena;
	const struct arch *arch;
};

const struct dwfind_term *term_missing(enum loss loss);
/* A copy of `term`, just as it is. */
const struct dwfind_term *term_make(const struct term_maker *maker, struct dwfind_term term);
const struct dwfind_term *term_constant(const struct term_maker *maker, uint64_t number);
const struct dwfind_term *term_address(const struct term_maker *maker, uint64_t address);
const struct dwfind_term *term_register(const struct term_maker *maker, uint64_t number);
const struct dwfind_term *term_bytes(const struct term_maker *maker, struct bytes bytes);
const struct dwfind_term *term_load(const struct term_maker *maker,
				    const struct dwfind_term *address, uint64_t bits, bool is_user);

/* These fold constants, and gather the constants of a sum into one at its end. */
const struct dwfind_term *term_operate(const struct term_maker *maker, enum dwfind_term_kind kind,
				       const struct dwfind_term *a, const struct dwfind_term *b);
const struct dwfind_term *term_with_constant(const struct term_maker *maker,
					     enum dwfind_term_kind kind,
					     const struct dwfind_term *a, uint64_t b);
/* The low `bits` bits of a number, with the rest made of their sign or of zeros. */
const struct dwfind_term *term_extend(const struct term_maker *maker,
				      const struct dwfind_term *term, unsigned bits,
				      bool is_signed);

/* Gives the term to stand for `term`, which may be itself. */
typedef const struct dwfind_term *term_rewriter(void *data, const struct dwfind_term *term);
/* Rewrites each term, operands first. Where nothing changes, nothing is made. */
const struct dwfind_term *term_rewrite(const struct term_maker *maker,
				       const struct dwfind_term *term, term_rewriter *rewrite,
				       void *data);
/* The first term of the tree that passes `test`, outermost first, or NULL. */
const struct dwfind_term *term_find(const struct dwfind_term *term,
				    bool (*test)(const struct dwfind_term *term));

bool terms_equal(const struct dwfind_term *a, const struct dwfind_term *b);

/* What keeps every probe from reading this one term, whatever its operands are. */
enum loss term_loss(const struct dwfind_term *term);
/* The first term of the tree that has a loss, or NULL. */
const struct dwfind_term *term_first_loss(const struct dwfind_term *term);

/* Splits a sum into its constant, which may be 0, and the rest. */
const struct dwfind_term *term_split_sum(const struct dwfind_term *term, uint64_t *offset);

/* `width` bits of `source`, from bit `shift` up. Above them are zeros, or their sign. */
struct field {
	const struct dwfind_term *source;
	unsigned shift;
	unsigned width;
	bool is_signed;
};

/* The low `bits` bits of a number, seen through any masks and shifts that only choose bits. */
struct field term_field(const struct dwfind_term *term, unsigned bits);

static inline bool term_is_missing(const struct dwfind_term *term)
{
	return term->kind == DWFIND_TERM_MISSING;
}

static inline bool term_is_operator(const struct dwfind_term *term)
{
	return term->kind >= DWFIND_TERM_ADD && term->kind <= DWFIND_TERM_SELECT;
}

static inline const struct dwfind_term *term_add(const struct term_maker *maker,
						 const struct dwfind_term *term, uint64_t addend)
{
	return term_with_constant(maker, DWFIND_TERM_ADD, term, addend);
}

static inline const struct dwfind_term *term_select(const struct term_maker *maker,
						    const struct dwfind_term *condition,
						    const struct dwfind_term *yes,
						    const struct dwfind_term *no)
{
	return term_make(maker, (struct dwfind_term){.kind = DWFIND_TERM_SELECT,
						     .operands = {condition, yes, no}});
}

static inline unsigned word_bits(const struct arch *arch)
{
	return 8U * arch->address_size;
}

static inline uint64_t low_bits(unsigned count)
{
	return count < NUMBER_BITS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline uint64_t sign_extended(uint64_t number, unsigned bits)
{
	uint64_t sign = low_bits(bits) ^ low_bits(bits) >> 1;
	return ((number & low_bits(bits)) ^ sign) - sign;
}

static inline bool is_number_width(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

#endif
