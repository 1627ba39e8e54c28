#include "dwarf/state.h"

#include <inttypes.h>
#include <stdalign.h>

struct unit_reading {
	const struct unit_part_reader *reader;
	struct dwfind_error *error;
	alignas(max_align_t) char value[];
};

static void reading_free(struct unit_reading *reading)
{
	if (!reading)
		return;
	if (reading->reader->release)
		reading->reader->release(reading->value);
	dwfind_error_free(reading->error);
	free(reading);
}

static struct worker_state *own_state(const struct unit *unit)
{
	return &unit->info->workers[parallel_worker()];
}

bool unit_is_visited(const struct unit *unit)
{
	return atomic_load(&unit->cache->was_visited) && own_state(unit)->visited == unit->cache;
}

const struct unit *unit_visit_begin(const struct unit *unit)
{
	if (unit && !atomic_exchange(&unit->cache->was_visited, true))
		own_state(unit)->visited = unit->cache;
	return unit;
}

void unit_visit_end(const struct unit *const *unit)
{
	if (!*unit)
		return;
	struct worker_state *worker = own_state(*unit);
	unit_cache_release(&worker->visit);
	worker->visited = NULL;
}

struct dwfind_error *unit_part(const struct unit *unit, const struct unit_part_reader *reader,
			       void **value)
{
	_Atomic(struct unit_reading *) *slot = &unit->cache->parts[reader->part];
	_Atomic(struct unit_reading *) *own_slot =
		reader->part >= UNIT_LINES && unit_is_visited(unit)
			? &own_state(unit)->visit.parts[reader->part]
			: slot;
	struct unit_reading *reading = atomic_load(own_slot) ?: atomic_load(slot);
	if (!reading) {
		struct unit_reading *mine;
		TRY_ALLOC(mine = calloc(1, sizeof(*mine) + reader->size));
		mine->reader = reader;
		mine->error = reader->read(unit, mine->value);
		/* Two workers may read one part at once. That is rare, and cheaper than waiting. */
		if (atomic_compare_exchange_strong(mine->error ? slot : own_slot, &reading, mine))
			reading = mine;
		else
			reading_free(mine);
	}
	*value = reading->value;
	return reading->error ? error_copy(reading->error) : NULL;
}

const struct dwfind_error *unit_problem(const struct unit *unit)
{
	const struct unit_reading *functions = atomic_load(&unit->cache->parts[UNIT_FUNCTIONS]);
	const struct unit_reading *lines = atomic_load(&unit->cache->parts[UNIT_LINES]);
	return functions && functions->error ? functions->error : lines ? lines->error : NULL;
}

void unit_cache_release(struct unit_cache *cache)
{
	for (size_t part = 0; part < UNIT_PARTS; part++)
		reading_free(atomic_exchange(&cache->parts[part], NULL));
}

struct dwfind_error *unit_damaged(const struct unit *unit, const char *what)
{
	const struct debug_file *file = unit->info->file;
	if (unit->go)
		return error_new(DWFIND_ERROR_UNREADABLE, "%s: Go's tables are damaged: %s",
				 file->path, what);
	return error_new(DWFIND_ERROR_UNREADABLE, "%s: the unit at 0x%" PRIx64 " is damaged: %s",
			 unit->in_alt ? file->alt_path : file->path, unit->offset, what);
}

struct dwfind_error *unit_unsupported(const struct unit *unit)
{
	const char *what = NULL;
	const struct debug_file *file = unit->info->file;
	if (unit->version == NEWEST_DWARF + 1)
		what = "is in DWARF 6, which is not supported\nCompile with -gdwarf-5.";
	else if (atomic_load(&unit->cache->is_beyond_libdw))
		what = "uses DW_FORM_LLVM_addrx_offset, so only its functions and lines are "
		       "supported\nFor its variables, compile with "
		       "-minimize-addr-in-v5=Expressions or Ranges.";
	else if (file->shift != 0)
		what = "is of a prelinked library, so only its functions and lines are "
		       "supported\nFor its variables, run `prelink --undo` on the library.";
	return what ? error_new(DWFIND_ERROR_UNREADABLE, "%s: the unit at 0x%" PRIx64 " %s",
				unit->in_alt ? file->alt_path : file->path, unit->offset, what)
		    : NULL;
}
