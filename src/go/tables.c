#include "go/tables.h"

#include "go/steps.h"

#define MAGIC_1_2 0xfffffffb
#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

enum {
	FLAG_TOP_FRAME = 1,
	FLAG_ASSEMBLY = 4,
	/* In the two lists of offsets that follow a function's record. */
	CALL_COLUMN_INDEX = 2,
	CALLS_INDEX = 3,
	INDEX_ENTRY_SIZE = 2 * sizeof(uint32_t),
};

/* The parts of the tables, in the order in which they lie. */
enum part {
	PART_NAMES,
	PART_FILE_LISTS,
	PART_PATHS,
	PART_STEPS,
	PART_FUNCTIONS,
	PARTS,
};

static struct dwfind_error *damaged(const char *what)
{
	return error_new(DWFIND_ERROR_UNREADABLE, "%s", what);
}

struct dwfind_error *go_function_damaged(const struct go_function *function, const char *what)
{
	return error_new(DWFIND_ERROR_UNREADABLE, "Go's tables of %s are damaged: %s",
			 function->name, what);
}

enum go_header_kind go_header_kind(struct bytes tables, bool big_endian)
{
	struct cursor cursor = cursor_over(tables, big_endian);
	uint32_t magic = cursor_u32(&cursor);
	if (cursor_u16(&cursor) != 0 || cursor.failed)
		return GO_HEADER_NONE;
	if (magic == MAGIC_1_2 || magic == MAGIC_1_16)
		return GO_HEADER_TOO_OLD;
	return magic == MAGIC_1_18 || magic == MAGIC_1_20 ? GO_HEADER_KNOWN : GO_HEADER_NONE;
}

static struct bytes up_to_last_string(struct bytes strings)
{
	while (strings.size > 0 && strings.data[strings.size - 1] != '\0')
		strings.size--;
	return strings;
}

static struct dwfind_error *read_header(const struct go_layout *layout, struct go_tables *tables,
					struct bytes *functions, uint64_t *count)
{
	if (go_header_kind(layout->tables, layout->big_endian) != GO_HEADER_KNOWN)
		return damaged("their header is unknown");
	struct cursor header = cursor_over(layout->tables, layout->big_endian);
	bool has_start_lines = cursor_u32(&header) == MAGIC_1_20;
	cursor_u16(&header);
	uint8_t instruction_unit = cursor_u8(&header);
	uint8_t word = cursor_u8(&header);
	*count = cursor_uint(&header, word);
	cursor_take(&header, 2 * (size_t)word); /* The number of files, and where the text is. */
	uint64_t starts[PARTS + 1] = {[PARTS] = layout->tables.size};
	for (size_t i = 0; i < PARTS; i++)
		starts[i] = cursor_uint(&header, word);
	struct bytes parts[PARTS];
	for (size_t i = 0; i < PARTS; i++) {
		parts[i] = bytes_part(layout->tables, starts[i], starts[i + 1] - starts[i]);
		header.failed |= !parts[i].data;
	}
	*functions = parts[PART_FUNCTIONS];
	if (header.failed || word != layout->address_size || instruction_unit == 0 ||
	    *count >= functions->size / INDEX_ENTRY_SIZE)
		return damaged("their header does not fit them");
	*tables = (struct go_tables){
		.names = up_to_last_string(parts[PART_NAMES]),
		.file_lists = parts[PART_FILE_LISTS],
		.paths = up_to_last_string(parts[PART_PATHS]),
		.steps = parts[PART_STEPS],
		.function_data = layout->function_data,
		.instruction_unit = instruction_unit,
		.big_endian = layout->big_endian,
		.has_start_lines = has_start_lines,
	};
	return NULL;
}

/* Steps over a list of offsets, and gives one of them, or else `absent`. */
static uint32_t pick_offset(struct cursor *record, uint32_t count, uint32_t index, uint32_t absent)
{
	struct cursor list = cursor_split(record, (uint64_t)count * sizeof(uint32_t));
	cursor_take(&list, index * sizeof(uint32_t));
	return index < count ? cursor_u32(&list) : absent;
}

static bool read_record(const struct go_tables *tables, struct bytes bytes, uint32_t text_offset,
			struct go_function *function)
{
	struct cursor record = cursor_over(bytes, tables->big_endian);
	bool is_own = cursor_u32(&record) == text_offset;
	function->name = go_name_at(tables, cursor_u32(&record));
	/* The size of its arguments, and where it goes on after a recovery. */
	cursor_take(&record, 2 * sizeof(uint32_t));
	function->columns[GO_FRAME_SIZE] = cursor_u32(&record);
	function->columns[GO_FILE] = cursor_u32(&record);
	function->columns[GO_LINE] = cursor_u32(&record);
	uint32_t column_count = cursor_u32(&record);
	function->file_list = cursor_u32(&record);
	function->start_line = tables->has_start_lines ? cursor_u32(&record) : 0;
	cursor_u8(&record); /* Its role in the runtime, whose numbers change with each release. */
	uint8_t flags = cursor_u8(&record);
	cursor_u8(&record);
	uint8_t data_count = cursor_u8(&record);
	function->columns[GO_CALL] = pick_offset(&record, column_count, CALL_COLUMN_INDEX, 0);
	function->calls = pick_offset(&record, data_count, CALLS_INDEX, UINT32_MAX);
	function->is_assembly = flags & FLAG_ASSEMBLY;
	function->is_outermost = flags & FLAG_TOP_FRAME;
	return is_own && function->name && !record.failed;
}

/* Gives it all the room up to the next function. */
static bool place(const struct go_layout *layout, uint32_t offset, uint32_t next_offset,
		  struct go_function *function)
{
	const struct go_text_part *parts = layout->text.items;
	size_t after = PARTITION_POINT(i, layout->text.count, parts[i].offset <= offset);
	if (after == 0 || next_offset < offset)
		return false;
	struct range code = parts[after - 1].code;
	uint64_t inside = offset - parts[after - 1].offset;
	if (inside > code.high - code.low)
		return false;
	function->entry = code.low + inside;
	uint64_t room = code.high - function->entry;
	function->size = room < next_offset - offset ? (uint32_t)room : next_offset - offset;
	return true;
}

/* Only its columns tell where a function's code ends, and the padding starts. */
static void drop_padding(const struct go_tables *tables, struct go_function *function)
{
	struct go_stepper stepper = go_stepper_for(tables, function, GO_FRAME_SIZE);
	while (go_stepper_next(&stepper))
		continue;
	if (!stepper.code.failed && stepper.step.end > 0)
		function->size = stepper.step.end;
}

static struct dwfind_error *read_functions(const struct go_layout *layout, struct bytes part,
					   uint64_t count, struct go_tables *tables)
{
	TRY(VECTOR_RESERVE(&tables->functions, count));
	struct cursor index = cursor_over(part, tables->big_endian);
	uint64_t end = 0;
	for (uint32_t offset = cursor_u32(&index), next; count-- > 0; offset = next) {
		struct bytes record = bytes_from(part, cursor_u32(&index));
		next = cursor_u32(&index);
		struct go_function function = {0};
		if (!read_record(tables, record, offset, &function))
			return damaged("the record of a function cannot be decoded");
		if (!place(layout, offset, next, &function) || function.entry < end)
			return damaged("a function is out of order, or outside the code");
		drop_padding(tables, &function);
		end = function.entry + function.size;
		if (function.size > 0)
			TRY(VECTOR_PUSH(&tables->functions, function));
	}
	return NULL;
}

struct dwfind_error *go_tables_read(const struct go_layout *layout, struct go_tables *tables)
{
	*tables = (struct go_tables){0};
	struct bytes functions;
	uint64_t count;
	TRY(read_header(layout, tables, &functions, &count));
	struct dwfind_error *error = read_functions(layout, functions, count, tables);
	if (error)
		go_tables_release(tables);
	return error;
}

void go_tables_release(struct go_tables *tables)
{
	vector_release(&tables->functions);
}

const struct go_function *go_function_at(const struct go_tables *tables, uint64_t address)
{
	const struct go_function *all = tables->functions.items;
	size_t after = PARTITION_POINT(i, tables->functions.count, all[i].entry <= address);
	return after > 0 && address - all[after - 1].entry < all[after - 1].size ? &all[after - 1]
										 : NULL;
}

static const char *string_starting_at(struct bytes strings, uint32_t offset)
{
	bool is_start = offset < strings.size && (offset == 0 || strings.data[offset - 1] == '\0');
	return is_start ? (const char *)strings.data + offset : NULL;
}

const char *go_name_at(const struct go_tables *tables, uint32_t offset)
{
	return string_starting_at(tables->names, offset);
}

const char *go_file_path(const struct go_tables *tables, uint32_t file_list, uint32_t file)
{
	struct cursor list = cursor_over(tables->file_lists, tables->big_endian);
	cursor_take(&list, ((uint64_t)file_list + file) * sizeof(uint32_t));
	uint32_t offset = cursor_u32(&list);
	return list.failed ? NULL : string_starting_at(tables->paths, offset);
}
