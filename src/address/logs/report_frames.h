/* The ways in which a report names a place in a program. Nothing here opens a file. */
#ifndef ADDRESS_LOGS_REPORT_FRAMES_H
#define ADDRESS_LOGS_REPORT_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

enum report_form {
	FORM_SANITIZER, /* (FILE+0xOFFSET) (BuildId: HEX), already moved back into a call */
	FORM_GLOBAL,	/* The same, but of a variable that ThreadSanitizer could not name */
	FORM_BACKTRACE, /* FILE(SYMBOL+0xOFFSET) [0xADDRESS], with any part of the brackets left out
			 */
	FORM_FAULT, /* ip ADDRESS ... in FILE[OFFSET,START+SIZE]; older kernels have no OFFSET */
};

/* A part of a record. An absent one is empty. */
struct report_span {
	const char *start;
	const char *end;
};

struct report_frame {
	enum report_form form;
	struct report_span whole;
	struct report_span file;
	struct report_span
		longer_file; /* With the words before it, which may be part of its path. */
	struct report_span build_id;
	struct report_span symbol;
	bool has_offset;
	uint64_t offset;
	uint64_t address; /* At run time. */
	uint64_t mapping_start;
	uint64_t mapping_size;
};

/* Moves on to the next frame of a record. Start with `frame` zeroed. */
bool report_next_frame(const char *record, struct report_frame *frame);

#endif
