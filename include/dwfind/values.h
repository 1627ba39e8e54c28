/* Values and their types as structures, for callers that fetch or compute them in their own way. */
#ifndef DWFIND_VALUES_H
#define DWFIND_VALUES_H

#include <dwfind/error.h>
#include <stdbool.h>
#include <stdint.h>

/* A, B and C are a term's operands. Numbers have 64 bits, wrap around, and are unsigned. */
enum dwfind_term_kind {
	DWFIND_TERM_MISSING,  /* `name` is a code for why. */
	DWFIND_TERM_CONSTANT, /* `number` */

	/* What only the running program can tell. */
	DWFIND_TERM_ADDRESS, /* Where `number`, as a site's address in section `name`, is loaded. */
	DWFIND_TERM_SYMBOL,  /* The address of the kernel's symbol `name`, plus `number`. */
	DWFIND_TERM_REGISTER, /* `number` is DWARF's. `name` is the kernel's; NULL if out of reach.
			       */
	DWFIND_TERM_ARGUMENT, /* $argN, where N is `number`. */
	DWFIND_TERM_RESULT,   /* $retval */
	DWFIND_TERM_COMMAND,  /* $comm */
	DWFIND_TERM_LOAD, /* The `bits` bits of memory at A, which wraps around as addresses do. */
	DWFIND_TERM_ENTRY_VALUE,    /* What A was at the function's entry. */
	DWFIND_TERM_THREAD_ADDRESS, /* The address of offset A in the file's thread-local block. */

	/* Objects that are no numbers. */
	DWFIND_TERM_BYTES, /* `bits` bits of `bytes`, as memory would hold them. */
	DWFIND_TERM_PIECE, /* In memory order: `bits` bits that are A, and then B, unless NULL. */
	DWFIND_TERM_IMPLICIT_POINTER, /* Gone, but led `number` bytes into A, of `bits` bits. */

	/* Operators on A and B. */
	DWFIND_TERM_ADD,
	DWFIND_TERM_SUBTRACT,
	DWFIND_TERM_MULTIPLY,
	DWFIND_TERM_DIVIDE,
	DWFIND_TERM_DIVIDE_SIGNED,
	DWFIND_TERM_REMAINDER,
	DWFIND_TERM_REMAINDER_SIGNED,
	DWFIND_TERM_AND,
	DWFIND_TERM_OR,
	DWFIND_TERM_XOR,
	DWFIND_TERM_SHIFT_LEFT,
	DWFIND_TERM_SHIFT_RIGHT,
	DWFIND_TERM_SHIFT_RIGHT_SIGNED,
	DWFIND_TERM_SIGN_EXTEND, /* The low B bits of A, as a signed number. B is a constant. */
	DWFIND_TERM_EQUAL,
	DWFIND_TERM_LESS,
	DWFIND_TERM_LESS_SIGNED,
	DWFIND_TERM_SELECT, /* A ? B : C */
};

/*
 * A value as a tree. Where a term is a number, the value is its low bits, as many as the value's
 * type has. A load of just the type's size is also the value's place in memory.
 */
struct dwfind_term {
	enum dwfind_term_kind kind;
	uint32_t weight; /* The terms in a number's tree, which are at most 1024. */
	uint64_t number;
	uint64_t bits;
	const char *name;
	const uint8_t *bytes;
	const struct dwfind_term *operands[3]; /* NULL past the last. */
	bool is_user;			       /* Of a load: it was asked for with @user. */
};

/*
 * Gives the number of a term that is neither a constant nor an operator, or false. For a load, it
 * may call dwfind_term_evaluate() on the address.
 */
typedef bool dwfind_term_reader(void *data, const struct dwfind_term *term, uint64_t *number);

/* False where `read` fails, and on division by zero. Any thread may call it. */
DWFIND_API bool dwfind_term_evaluate(const struct dwfind_term *term, dwfind_term_reader *read,
				     void *data, uint64_t *number);

enum dwfind_type_kind {
	DWFIND_TYPE_VOID,
	DWFIND_TYPE_INTEGER,
	DWFIND_TYPE_CHARACTER,
	DWFIND_TYPE_BOOLEAN,
	DWFIND_TYPE_ENUMERATION,
	DWFIND_TYPE_FLOAT,
	DWFIND_TYPE_POINTER,
	DWFIND_TYPE_REFERENCE,
	DWFIND_TYPE_ARRAY,
	DWFIND_TYPE_RECORD, /* A struct, a union or a class. */
	DWFIND_TYPE_FUNCTION,
	DWFIND_TYPE_OTHER,
};

/* A member at a fixed place in a record. A base class is one with no name. */
struct dwfind_member {
	const struct dwfind_member *next;
	const char *name;
	const struct dwfind_type *type;
	uint64_t bit_offset; /* In memory order: on a big-endian machine, from the high bit. */
	uint64_t bit_size;   /* 0 unless it is a bit-field. */
};

struct dwfind_enumerator {
	const struct dwfind_enumerator *next;
	const char *name;
	uint64_t number; /* A negative one is extended. */
};

/* Only `name` shows typedefs. A record behind a pointer has no `members`, so no type loops. */
struct dwfind_type {
	const char *name;
	enum dwfind_type_kind kind;
	bool is_signed;
	uint64_t size;			  /* In bytes; 0 where unknown. */
	const struct dwfind_type *target; /* Of a pointer, a reference or an array. */
	uint64_t count;			  /* Of an array's elements; 0 where unknown. */
	uint64_t stride;		  /* The bytes from one element to the next. */
	int64_t first_index;
	const struct dwfind_member *members;
	const struct dwfind_enumerator *enumerators;
};

#endif
