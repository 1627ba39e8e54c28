#include "dwarf/lines.h"

#include "dwarf/go/go_units.h"
#include "dwarf/line_header.h"
#include "dwarf/ranges.h"
#include "dwarf/state.h"

#include <dwarf.h>

enum {
	LAST_OPCODE = 255,
};

struct machine {
	const struct line_header *header;
	struct cursor program;
	struct line_table *table;
	struct line_row row;
	size_t first_row; /* Of the open sequence. */
};

static void reset(struct machine *machine)
{
	machine->row = (struct line_row){
		.line = 1,
		.file = 1,
		.is_statement = machine->header->default_is_statement,
	};
}

static void advance(struct machine *machine, uint64_t instructions)
{
	machine->row.address += instructions * machine->header->instruction_size;
	if (instructions > 0)
		machine->row.view = 0;
}

static size_t discriminators_before(const struct line_table *table, size_t row)
{
	return PARTITION_POINT(i, table->discriminators.count,
			       table->discriminators.items[i].row < row);
}

/* It is for the next row, and overrides an earlier one for that. */
static struct dwfind_error *set_discriminator(struct line_table *table, uint32_t value)
{
	uint32_t row = (uint32_t)table->rows.count;
	size_t *count = &table->discriminators.count;
	*count -= *count > 0 && table->discriminators.items[*count - 1].row == row;
	return value ? VECTOR_PUSH(&table->discriminators, (struct row_discriminator){row, value})
		     : NULL;
}

/* The rows may still move, so the sequence learns where they are at the end. */
static struct dwfind_error *close_sequence(struct machine *machine, uint64_t high)
{
	struct line_table *table = machine->table;
	size_t count = table->rows.count - machine->first_row;
	if (count == 0)
		return NULL;
	struct range range = {table->rows.items[machine->first_row].address, high};
	if (range.low == range.high ||
	    !range_is_live(machine->header->view.header.info->image, range)) {
		table->rows.count = machine->first_row;
		table->discriminators.count = discriminators_before(table, machine->first_row);
		return NULL;
	}
	machine->first_row = table->rows.count;
	return VECTOR_PUSH(&table->sequences,
			   (struct line_sequence){range.low, range.high, {NULL, count}});
}

static inline struct dwfind_error *emit(struct machine *machine)
{
	struct line_table *table = machine->table;
	if (table->rows.count > machine->first_row) {
		/* Addresses must not go back. Where they do, a new sequence keeps the order. */
		uint64_t last = table->rows.items[table->rows.count - 1].address;
		if (machine->row.address < last)
			TRY(close_sequence(machine, last + 1));
	}
	TRY(VECTOR_RESERVE(&table->rows, 1));
	/* Field by field, so that the machine's row can stay in registers. */
	const struct line_row *row = &machine->row;
	table->rows.items[table->rows.count++] = (struct line_row){
		.address = row->address,
		/* Under cgo, Go gives the jump of an endless loop a negative line. */
		.line = row->line > INT32_MAX ? 0 : row->line,
		.file = row->file,
		.column = row->column,
		.view = row->view,
		.is_statement = row->is_statement,
		.ends_prologue = row->ends_prologue,
	};
	machine->row.view++;
	machine->row.ends_prologue = false;
	return NULL;
}

static struct dwfind_error *run_extended(struct machine *machine)
{
	struct cursor operands = cursor_split(&machine->program, cursor_uleb(&machine->program));
	switch (cursor_u8(&operands)) {
	case DW_LNE_end_sequence:
		TRY(set_discriminator(machine->table, 0));
		TRY(close_sequence(machine, machine->row.address));
		reset(machine);
		break;
	case DW_LNE_set_address:
		machine->row.address = cursor_uint(&operands, (unsigned)cursor_left(&operands)) +
				       machine->header->view.header.info->file->shift;
		machine->row.view = 0;
		if (operands.failed)
			cursor_fail(&machine->program);
		break;
	case DW_LNE_set_discriminator:
		return set_discriminator(machine->table, (uint32_t)cursor_uleb(&operands));
	default:
		break;
	}
	return NULL;
}

static struct dwfind_error *run_standard(struct machine *machine, uint8_t opcode)
{
	const struct line_header *header = machine->header;
	struct cursor *program = &machine->program;
	struct line_row *row = &machine->row;
	switch (opcode) {
	case 0:
		return run_extended(machine);
	case DW_LNS_copy:
		return emit(machine);
	case DW_LNS_advance_pc:
		advance(machine, cursor_uleb(program));
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)cursor_sleb(program);
		break;
	case DW_LNS_set_file:
		row->file = (uint32_t)cursor_uleb(program);
		break;
	case DW_LNS_set_column:
		row->column = (uint32_t)cursor_uleb(program);
		break;
	case DW_LNS_negate_stmt:
		row->is_statement = !row->is_statement;
		break;
	case DW_LNS_const_add_pc:
		advance(machine,
			(unsigned)(LAST_OPCODE - header->opcode_base) / header->line_range);
		break;
	case DW_LNS_fixed_advance_pc: {
		uint16_t bytes = cursor_u16(program);
		row->address += bytes;
		if (bytes > 0)
			row->view = 0;
		break;
	}
	case DW_LNS_set_prologue_end:
		row->ends_prologue = true;
		break;
	default:
		for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
			cursor_uleb(program);
	}
	return NULL;
}

__attribute__((flatten)) static struct dwfind_error *run_program(const struct unit *unit,
								 struct line_table *table)
{
	struct line_header header;
	TRY(line_header_read(unit, &header));
	if (header.view.header.version == 0)
		return NULL;
	struct machine machine = {.header = &header, .program = header.program, .table = table};
	/* Most rows take this many bytes or more, so the array seldom has to move. */
	const size_t usual_row_size = 4;
	TRY(VECTOR_RESERVE(&table->rows, cursor_left(&machine.program) / usual_row_size));
	reset(&machine);
	while (cursor_left(&machine.program) > 0) {
		uint8_t opcode = cursor_u8(&machine.program);
		if (opcode < header.opcode_base) {
			TRY(run_standard(&machine, opcode));
			continue;
		}
		uint8_t step = opcode - header.opcode_base;
		advance(&machine, step / header.line_range);
		machine.row.line += (uint32_t)(header.line_base + step % header.line_range);
		TRY(emit(&machine));
	}
	if (machine.program.failed || machine.first_row < table->rows.count)
		return unit_damaged(unit, "its line program cannot be decoded to its end");
	return NULL;
}

static struct dwfind_error *read_rows(const struct unit *unit, struct line_table *table)
{
	return unit->go ? go_unit_lines(unit, table) : run_program(unit, table);
}

static int by_address(const void *left, const void *right)
{
	const struct line_sequence *a = left;
	const struct line_sequence *b = right;
	/* Of folded copies, the first comes last, where a search ends. */
	return a->low != b->low ? ORDER(a->low, b->low) : ORDER(b->rows.items, a->rows.items);
}

/*
 * BOLT keeps only the last row at each address of the code that it rewrites, and GCC's statement
 * rows come before that one. So there a statement starts wherever the line changes.
 */
static void restore_statements(struct line_row *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (rows[i].view > 0)
			return;
	for (size_t i = 1; i < count; i++)
		rows[i].is_statement |=
			rows[i].line != rows[i - 1].line || rows[i].file != rows[i - 1].file;
}

static void link_sequences(const struct unit *unit, struct line_table *table)
{
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *no_facts = unit_facts(unit, &facts);
	struct line_row *rows = table->rows.items;
	VECTOR_FOREACH(sequence, &table->sequences) {
		if (!no_facts && facts->language == DW_LANG_Go)
			go_mend_empty_loops(rows, sequence->rows.count);
		if (unit->info->is_rewritten)
			restore_statements(rows, sequence->rows.count);
		sequence->rows.items = rows;
		rows += sequence->rows.count;
	}
	VECTOR_SORT(&table->sequences, by_address);
}

struct dwfind_error *line_table_read(const struct unit *unit, struct line_table *table)
{
	*table = (struct line_table){0};
	struct dwfind_error *error = read_rows(unit, table);
	if (error)
		line_table_release(table);
	link_sequences(unit, table);
	return error;
}

void line_table_release(struct line_table *table)
{
	vector_release(&table->sequences);
	vector_release(&table->rows);
	vector_release(&table->discriminators);
}

static struct dwfind_error *read_part(const struct unit *unit, void *zeroed)
{
	struct line_table *table = zeroed;
	TRY(read_rows(unit, table));
	TRY(UNIT_SETTLE(unit, &table->rows));
	link_sequences(unit, table);
	return NULL;
}

static void release_part(void *value)
{
	line_table_release(value);
}

struct dwfind_error *unit_lines(const struct unit *unit, const struct line_table **table)
{
	static const struct unit_part_reader reader = {UNIT_LINES, sizeof(struct line_table),
						       read_part, release_part};
	void *value;
	TRY(unit_part(unit, &reader, &value));
	*table = value;
	return NULL;
}

const struct line_sequence *line_sequence_at(const struct line_table *table, uint64_t address)
{
	const struct line_sequence *all = table->sequences.items;
	size_t after = PARTITION_POINT(i, table->sequences.count, all[i].low <= address);
	return after > 0 && address < all[after - 1].high ? &all[after - 1] : NULL;
}

const struct line_row *line_row_at(const struct line_table *table, uint64_t address)
{
	const struct line_sequence *sequence = line_sequence_at(table, address);
	if (!sequence)
		return NULL;
	const struct line_row *rows = sequence->rows.items;
	return &rows[PARTITION_POINT(i, sequence->rows.count, rows[i].address <= address) - 1];
}

uint32_t line_discriminator(const struct line_table *table, const struct line_row *row)
{
	size_t index = (size_t)(row - table->rows.items);
	size_t at = discriminators_before(table, index);
	bool has_one =
		at < table->discriminators.count && table->discriminators.items[at].row == index;
	return has_one ? table->discriminators.items[at].value : 0;
}

struct line_span sequence_rows_between(const struct line_sequence *sequence, uint64_t low,
				       uint64_t high)
{
	const struct line_row *rows = sequence->rows.items;
	size_t first = PARTITION_POINT(i, sequence->rows.count, rows[i].address < low);
	rows += first;
	return (struct line_span){
		rows, PARTITION_POINT(i, sequence->rows.count - first, rows[i].address < high)};
}

struct line_span line_rows_between(const struct line_table *table, uint64_t low, uint64_t high)
{
	const struct line_sequence *sequence = line_sequence_at(table, low);
	return sequence ? sequence_rows_between(sequence, low, high) : (struct line_span){0};
}
