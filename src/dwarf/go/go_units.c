#include "dwarf/go/go_units.h"

#include "dwarf/state.h"
#include "go/inlining.h"

#include <dwarf.h>
#include <sys/param.h>

typedef VECTOR(struct go_unit) go_unit_list;

static struct dwfind_error *find_runs(const struct go_tables *tables, go_unit_list *runs)
{
	struct go_unit *run = NULL;
	VECTOR_FOREACH(function, &tables->functions) {
		if (!go_function_is_described(function)) {
			run = NULL;
			continue;
		}
		if (!run || run->file_list != function->file_list) {
			TRY(VECTOR_PUSH(runs, (struct go_unit){.tables = tables,
							       .functions.items = function,
							       .code.low = function->entry,
							       .file_list = function->file_list}));
			run = &runs->items[runs->count - 1];
		}
		run->functions.count++;
		run->code.high = function->entry + function->size;
	}
	return NULL;
}

/* A package's list of files ends where the next one starts. */
static struct dwfind_error *count_files(const struct go_tables *tables, go_unit_list *runs)
{
	AUTO_VECTOR VECTOR(uint32_t) starts = {0};
	VECTOR_FOREACH(run, runs)
		TRY(VECTOR_PUSH(&starts, run->file_list));
	VECTOR_SORT(&starts, compare_uint32);
	size_t total = tables->file_lists.size / sizeof(uint32_t);
	VECTOR_FOREACH(run, runs) {
		size_t next = PARTITION_POINT(i, starts.count, starts.items[i] <= run->file_list);
		size_t end = next < starts.count ? MIN(starts.items[next], total) : total;
		run->file_count = end > run->file_list ? (uint32_t)(end - run->file_list) : 0;
	}
	return NULL;
}

struct dwfind_error *go_units_list(struct debuginfo *info, const struct go_tables *tables)
{
	AUTO_VECTOR go_unit_list runs = {0};
	TRY(find_runs(tables, &runs));
	TRY(count_files(tables, &runs));
	TRY(VECTOR_SETTLE(&runs, &info->arena));
	VECTOR_FOREACH(run, &runs) {
		struct unit unit = {.info = info,
				    .index = (uint32_t)info->units.count,
				    .type = DW_UT_compile,
				    .address_size = image_address_size(info->image),
				    .go = run};
		TRY(VECTOR_PUSH(&info->units, unit));
	}
	return NULL;
}

struct unit_facts go_unit_facts(const struct go_unit *unit)
{
	return (struct unit_facts){.language = DW_LANG_Go,
				   .states_addresses = true,
				   .has_lines = true,
				   .ranges = {&unit->code, 1}};
}

const char *go_unit_path(const struct go_unit *unit, uint32_t index)
{
	return go_file_path(unit->tables, unit->file_list, index);
}

struct dwfind_error *go_unit_lines(const struct unit *unit, struct line_table *table)
{
	AUTO_VECTOR go_place_list places = {0};
	VECTOR_FOREACH(function, &unit->go->functions) {
		TRY(error_prefix(go_places_read(unit->go->tables, function, &places), "%s",
				 image_path(unit->info->image)));
		/* The tables do not mark statements, so one may start wherever the place changes.
		 */
		VECTOR_FOREACH(place, &places)
			TRY(VECTOR_PUSH(&table->rows,
					(struct line_row){.address = function->entry + place->start,
							  .line = (uint32_t)MAX(place->line, 0),
							  .file = (uint32_t)place->file,
							  .is_statement = true}));
		TRY(VECTOR_PUSH(&table->sequences,
				(struct line_sequence){function->entry,
						       function->entry + function->size,
						       {NULL, places.count}}));
	}
	return NULL;
}

void go_mend_empty_loops(struct line_row *rows, size_t count)
{
	for (size_t i = 1; i < count && rows[0].line > 1; i++) {
		if (rows[i].line == 1 && rows[i].file == rows[i - 1].file && rows[i - 1].line > 1) {
			rows[i].line = rows[i - 1].line;
			rows[i].is_statement = false;
		}
	}
}

bool go_unit_mentions(const struct go_unit *unit, const char *word)
{
	VECTOR_FOREACH(function, &unit->functions)
		if (go_function_mentions(unit->tables, function, word))
			return true;
	return false;
}
