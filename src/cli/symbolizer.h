/* What the parts of the stand-in for llvm-symbolizer share. Its model is LLVM 19. */
#ifndef CLI_SYMBOLIZER_H
#define CLI_SYMBOLIZER_H

#include "command.h"
#include "drop_in.h"
#include "record.h"

enum symbolizer_style {
	SYMBOLIZER_LLVM,
	SYMBOLIZER_GNU,
	SYMBOLIZER_JSON,
};

enum function_names {
	NAMES_NONE,
	NAMES_SHORT,
	NAMES_LINKAGE,
};

enum path_form {
	PATHS_ABSOLUTE,
	PATHS_RELATIVE,
	PATHS_BASE_NAME,
};

struct symbolizer_options {
	const char *path;
	const char *build_id;
	struct words queries;
	uint64_t adjustment;
	enum symbolizer_style style;
	enum function_names names;
	enum path_form paths;
	bool reads_hex; /* Also with no 0x. */
	bool untags;
	bool demangles;
	bool with_addresses;
	bool with_inlines;
	bool is_pretty;
	bool is_verbose;
};

/* Changes the defaults in `options`. They keep pointers into the `words`, which end with NULL. */
void symbolizer_parse_options(struct dwfind_context *context, char **words,
			      struct symbolizer_options *options);

enum request_kind {
	REQUEST_CODE,
	REQUEST_DATA,
	REQUEST_FRAME,
};

struct symbolizer_request {
	enum request_kind kind;
	const char *module; /* A path, or a build ID. */
	const char *symbol; /* In place of an address; else NULL. */
	uint64_t address;   /* As given. */
	bool has_address;
	bool is_build_id;
};

/* A frame of code. An unknown string is NULL; the others are to be freed. */
struct symbolizer_frame {
	char *function;
	char *file;
	char *start_file;
	unsigned line;
	unsigned column;
	unsigned discriminator;
	unsigned start_line;
	bool has_start;
	uint64_t start;
};

struct symbolizer_answer {
	const struct symbolizer_options *options;
	const struct symbolizer_request *request;
	const struct dwfind_records *records; /* Empty where there is no file or no address. */
	const struct dwfind_recorded_symbol *symbol; /* The one that holds the address, or NULL. */
};

/* Strings to free, or NULL where they are unknown. */
char *symbolizer_name(const struct symbolizer_options *options, const char *name);
char *symbolizer_path(const struct dwfind_recorded_place *place, enum path_form form);

/* Calls `show` for each frame, innermost first. There is at least one. */
typedef void frame_shower(void *data, const struct symbolizer_frame *frame, bool is_first);
void symbolizer_frames(const struct symbolizer_answer *answer, frame_shower *show, void *data);

void symbolizer_print_text(const struct symbolizer_answer *answer);
/* With a `failure`, the record has that in place of the answer. */
json_object *symbolizer_record(const struct symbolizer_answer *answer, const char *failure);
/* Also frees the record. */
void symbolizer_print_json(json_object *record, bool is_pretty);

#endif
