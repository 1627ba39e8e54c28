/* A DIE or a line row that names a file beyond the unit's table. */
#include "check/survey.h"

#include <inttypes.h>

static bool is_beyond_table(const struct unit_contents *contents, uint64_t index)
{
	/* 0 is the unit's own file, or before DWARF 5 no file. */
	return index != 0 && contents->file_limit != UINT32_MAX && index >= contents->file_limit;
}

static uint32_t last_file(const struct unit_contents *contents)
{
	return contents->file_limit > 0 ? contents->file_limit - 1 : 0;
}

static struct dwfind_error *inspect_die(struct inspection *inspection, const struct walked_die *die)
{
	const struct unit_contents *contents = inspection->contents;
	bool is_declaration = is_beyond_table(contents, die->decl_file);
	if (!is_declaration && !is_beyond_table(contents, die->call_file))
		return NULL;
	return report_finding(inspection, walked_subject(die),
			      "%s is %" PRIu64 ", but the file table ends at %" PRIu32,
			      is_declaration ? "DW_AT_decl_file" : "DW_AT_call_file",
			      is_declaration ? die->decl_file : die->call_file,
			      last_file(contents));
}

static struct dwfind_error *inspect_unit(struct inspection *inspection)
{
	const struct unit_contents *contents = inspection->contents;
	VECTOR_FOREACH(row, &contents->lines.rows) {
		if (!is_beyond_table(contents, row->file))
			continue;
		struct subject subject = {
			.unit = contents->unit, .address = row->address, .has_address = true};
		return report_finding(inspection, subject,
				      "a line row names file %" PRIu32
				      ", but the file table ends at %" PRIu32,
				      row->file, last_file(contents));
	}
	return NULL;
}

const struct rule bad_file_index_rule = {
	.shown.code = "bad-file-index",
	.shown.severity = DWFIND_SEVERITY_ERROR,
	.shown.summary = "a file index beyond the unit's table",
	.shown.cost = "The source file is unknown, so its lines cannot be listed or probed.",
	.die_attributes = WALKED_FILES,
	.inspect_die = inspect_die,
	.inspect_unit = inspect_unit,
};
