/* A tree as an expression of bpftrace. */
#ifndef BACKENDS_BPFTRACE_EXPRESSION_H
#define BACKENDS_BPFTRACE_EXPRESSION_H

#include "probe/value.h"

/* The `record` of the back end. It leaves in `reached` and `length` what the calls below take. */
MUST_USE struct dwfind_error *bpftrace_record(const struct site_scope *scope,
					      const struct argument_request *request,
					      struct value *value);

/* Writes the expressions of one clause. */
struct expression_writer {
	const struct arch *arch;
	bool is_uprobe;
	struct text *text;
	struct text statements; /* They set the variables that `text` uses, so they go before it. */
	VECTOR(const struct dwfind_term *) variables;
};

void expression_writer_release(struct expression_writer *writer);

/* The low `bits` bits of a term, as a number of that size. */
void bpftrace_write_number(struct expression_writer *writer, const struct dwfind_term *term,
			   unsigned bits, bool is_signed);
/* The string at the place of a load: for "%s" or, with a `length`, for "%r". */
void bpftrace_write_string(struct expression_writer *writer, const struct dwfind_term *load,
			   const struct dwfind_term *length);

#endif
