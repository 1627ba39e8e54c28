/* A tree as an expression of bpftrace. */
#ifndef BACKENDS_BPFTRACE_EXPRESSION_H
#define BACKENDS_BPFTRACE_EXPRESSION_H

#include "probe/value.h"

/* The `record` of the back end. It leaves in `reached` a tree that the calls below take. */
MUST_USE struct dwfind_error *bpftrace_record(const struct site_scope *scope,
					      const struct argument_request *request,
					      struct value *value);

struct expression_writer {
	const struct arch *arch;
	bool is_uprobe;
	struct text *text;
};

/* The low `bits` bits of a term, as a number of that size. */
void bpftrace_write_number(const struct expression_writer *writer, const struct dwfind_term *term,
			   unsigned bits, bool is_signed);
/* The string that starts at the place of a load. */
void bpftrace_write_string(const struct expression_writer *writer, const struct dwfind_term *load);

#endif
