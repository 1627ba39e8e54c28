/*
 * line_rows own|libdw FILE
 * Prints "ADDRESS LINE COLUMN IS_STATEMENT FILE_NAME" for each line row, by either decoder.
 */
#include "dwarf/files.h"
#include "dwarf/lines.h"

#include <inttypes.h>
#include <stdio.h>

static void print_row(uint64_t address, unsigned line, unsigned column, bool is_statement,
		      const char *path)
{
	printf("%" PRIx64 " %u %u %d %s\n", address, line, column, is_statement,
	       path ? basename(path) : "-");
}

static struct dwfind_error *print_own_rows(const struct unit *unit)
{
	CLEANUP(line_table_release) struct line_table table = {0};
	TRY(line_table_read(unit, &table));
	VECTOR_FOREACH(sequence, &table.sequences) {
		VECTOR_FOREACH(row, &sequence->rows) {
			const struct source_file *file = unit_file(unit, row->file);
			print_row(row->address, row->line, row->column, row->is_statement,
				  file ? file->path : NULL);
		}
	}
	return NULL;
}

static struct dwfind_error *print_libdw_rows(const struct unit *unit)
{
	Dwarf_Die root;
	Dwarf_Lines *lines;
	size_t count;
	TRY(unit_root_die(unit, &root));
	if (dwarf_getsrclines(&root, &lines, &count) != 0)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(lines, i);
		Dwarf_Addr address;
		int line, column;
		bool is_statement, is_end;
		if (dwarf_lineaddr(row, &address) || dwarf_lineno(row, &line) ||
		    dwarf_linecol(row, &column) || dwarf_linebeginstatement(row, &is_statement) ||
		    dwarf_lineendsequence(row, &is_end))
			return error_new(DWFIND_ERROR_UNREADABLE, "%s", dwarf_errmsg(-1));
		if (!is_end)
			print_row(address, (unsigned)line, (unsigned)column, is_statement,
				  dwarf_linesrc(row, NULL, NULL));
	}
	return NULL;
}

static struct dwfind_error *print_rows(struct image *image, bool by_libdw)
{
	struct debuginfo *info;
	TRY(image_debuginfo(image, &info));
	struct unit_span units = debuginfo_units(info);
	VECTOR_FOREACH(unit, &units)
		TRY(by_libdw ? print_libdw_rows(unit) : print_own_rows(unit));
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	struct dwfind_context *context = NULL;
	struct image *image = NULL;
	AUTO_ERROR struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = image_open(context, argv[2], &image);
	if (!error)
		error = print_rows(image, strcmp(argv[1], "libdw") == 0);
	if (error)
		fprintf(stderr, "%s\n", dwfind_error_message(error));
	image_close(image);
	dwfind_context_free(context);
	return error != NULL;
}
