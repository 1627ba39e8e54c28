/* libdw's view of a debuginfo. Two threads cannot share a Dwarf, so each worker has its own. */
#include "dwarf/state.h"
#include "dwarf/unit_facts.h"
#include "target/debug_sections.h"
#include "target/files.h"

#include <elfutils/version.h>
#include <unistd.h>

static struct dwfind_error *begin_dwarf(Elf *elf, const char *path, Dwarf **dwarf)
{
	*dwarf = TRY_ELFUTILS(dwarf_begin_elf(elf, DWARF_C_READ, NULL));
	if (!*dwarf)
		return error_new(DWFIND_ERROR_UNREADABLE, "%s: %s", path, dwarf_errmsg(-1));
	return NULL;
}

/* libdw lists units as it needs them, and fails once at each bad header. Get those over with. */
static void pass_unreadable_units(const struct debuginfo *info, Dwarf *dwarf, Dwarf *alt)
{
	Dwarf_Die unused;
	VECTOR_FOREACH(unit, &info->units)
		if (unit->is_unreadable)
			dwarf_offdie(unit->in_alt ? alt : dwarf, unit->offset, &unused);
}

/* The calling worker's own handle, with the dwz file set. */
static struct dwfind_error *debuginfo_dwarf(struct debuginfo *info, Dwarf **dwarf)
{
	struct worker_state *worker = &info->workers[parallel_worker()];
	const struct debug_file *file = info->file;
	if (info->lack_of_dwarf)
		return error_copy(info->lack_of_dwarf);
	/* Or libdw would look for the dwz file itself, and take one from any build. */
	if (file->alt_error)
		return error_copy(file->alt_error);
	if (!worker->dwarf) {
		if (info->has_restored_units)
			TRY(debuginfo_warm_up(info));
		HOLD_LOCK(&info->lock);
		if (file->alt_elf && !worker->alt)
			TRY(begin_dwarf(file->alt_elf, file->alt_path, &worker->alt));
		TRY(begin_dwarf(file->elf, file->path, &worker->dwarf));
		if (worker->alt)
			dwarf_setalt(worker->dwarf, worker->alt);
		pass_unreadable_units(info, worker->dwarf, worker->alt);
	}
	*dwarf = worker->dwarf;
	return NULL;
}

/*
 * libdw learns where a file is only from its descriptor, as a handle begins. None is held, so a
 * file with split units is opened once more. Where it has gone, their recorded paths must do.
 */
static struct dwfind_error *skeleton_dwarf(struct debuginfo *info, Dwarf **dwarf)
{
	struct worker_state *worker = &info->workers[parallel_worker()];
	if (!worker->skeletons) {
		HOLD_LOCK(&info->lock);
		AUTO_ELF_FILE struct elf_file *file = NULL;
		AUTO_ERROR struct dwfind_error *gone = elf_file_reopen(info->file->stored, &file);
		if (gone)
			return take_if_fatal(&gone);
		TRY(debug_sections_share(info->file->stored, file));
		TRY(begin_dwarf(file->elf, file->path, &worker->skeletons));
		elf_file_drop_descriptor(file);
		worker->skeleton_file = TAKE(file);
		if (worker->alt)
			dwarf_setalt(worker->skeletons, worker->alt);
		pass_unreadable_units(info, worker->skeletons, worker->alt);
	}
	*dwarf = worker->skeletons;
	return NULL;
}

static struct dwfind_error *split_unit_missing(const struct unit *unit,
					       const struct unit_facts *facts)
{
	const char *path = unit->info->file->path;
	AUTO_ARENA struct arena arena = {0};
	const char *package;
	TRY_ALLOC(package = arena_printf(&arena, "%s.dwp", path));
	if (!_ELFUTILS_PREREQ(0, 191) && access(package, F_OK) == 0)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "%s holds the debuginfo, but reading a .dwp file takes elfutils "
				 "0.191 or later, and dwfind was built with 0.%d\n"
				 "Keep the .dwo files, or build dwfind with a later elfutils.",
				 package, _ELFUTILS_VERSION);
	bool has_folder = facts->dwo_name[0] != '/' && facts->directory;
	return error_new(DWFIND_ERROR_MISSING_FILE,
			 "%s: the split debug file %s is missing, or from another build\n"
			 "Tried %s%s%s, that name beside the file, and %s.",
			 path, facts->dwo_name, has_folder ? facts->directory : "",
			 has_folder ? "/" : "", facts->dwo_name, package);
}

/* libdw opens whatever has the name, and would wait for ever on a pipe. These are its places. */
static struct dwfind_error *check_split_places(const struct unit *unit, void *zeroed)
{
	(void)zeroed;
	const struct unit_facts *facts;
	TRY(unit_facts(unit, &facts));
	AUTO_ARENA struct arena arena = {0};
	const char *path, *folder, *name = facts->dwo_name, *recorded = facts->directory ?: "";
	TRY_ALLOC(path = path_canonical(&arena, unit->info->file->path));
	TRY_ALLOC(folder = path_folder(&arena, path));
	const char *places[] = {
		arena_printf(&arena, "%s.dwp", path),
		name[0] == '/' ? name : arena_printf(&arena, "%s/%s", folder, name),
		arena_printf(&arena, "%s/%s/%s", recorded[0] == '/' ? "" : folder, recorded, name),
	};
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		TRY_ALLOC(places[i]);
		if (path_exists(places[i]) && !path_is_file(places[i]))
			return error_new(DWFIND_ERROR_MISSING_FILE,
					 "%s: the split debug file %s is not a regular file",
					 unit->info->file->path, places[i]);
	}
	return NULL;
}

static struct dwfind_error *find_root_die(const struct unit *unit, Dwarf_Die *root)
{
	const struct unit_facts *facts;
	TRY(unit_facts(unit, &facts));
	Dwarf *dwarf = NULL;
	TRY(debuginfo_dwarf(unit->info, &dwarf));
	if (unit->in_alt)
		dwarf = unit->info->workers[parallel_worker()].alt;
	else if (facts->dwo_name)
		TRY(skeleton_dwarf(unit->info, &dwarf));
	Dwarf_Die own_root;
	if (!TRY_ELFUTILS(dwarf_offdie(dwarf, unit->offset + unit->header_size, &own_root)))
		return unit_damaged(unit, dwarf_errmsg(-1));
	/* libdw 0.188 also succeeds without its table of abbreviations, and crashes later. */
	TRY_ALLOC(errno != ENOMEM);
	if (!facts->dwo_name) {
		*root = own_root;
		return NULL;
	}
	static const struct unit_part_reader places = {.part = UNIT_SPLIT_PLACES,
						       .read = check_split_places};
	void *nothing;
	TRY(unit_part(unit, &places, &nothing));
	if (!TRY_ELFUTILS(dwarf_cu_info(own_root.cu, NULL, NULL, NULL, root, NULL, NULL, NULL) ==
				  0 &&
			  root->cu))
		return split_unit_missing(unit, facts);
	return NULL;
}

struct dwfind_error *unit_root_die(const struct unit *unit, Dwarf_Die *root)
{
	struct worker_state *worker = &unit->info->workers[parallel_worker()];
	if (worker->root_owner == unit->cache) {
		*root = worker->root;
		return NULL;
	}
	TRY(find_root_die(unit, root));
	worker->root = *root;
	worker->root_owner = unit->cache;
	return NULL;
}

static struct dwfind_error *find_die(struct debuginfo *info, die_id id, Dwarf_Die *die)
{
	const struct unit *unit = debuginfo_unit_of(info, id);
	TRY(unit_unsupported(unit));
	Dwarf_Die root;
	TRY(unit_root_die(unit, &root));
	Dwarf_Off unit_start = dwarf_dieoffset(&root) - dwarf_cuoffset(&root);
	if (!dwarf_offdie(dwarf_cu_getdwarf(root.cu), unit_start + die_offset_in_unit(id), die))
		return unit_damaged(unit, dwarf_errmsg(-1));
	return NULL;
}

struct dwfind_error *debuginfo_die(struct debuginfo *info, die_id id, Dwarf_Die *die)
{
	struct recent_die *recent = info->workers[parallel_worker()].recent_dies;
	if (!recent[0].die.addr || recent[0].id != id) {
		struct recent_die wanted = recent[1];
		if (!wanted.die.addr || wanted.id != id)
			TRY(find_die(info, id, &wanted.die));
		recent[1] = recent[0];
		recent[0] = (struct recent_die){id, wanted.die};
	}
	*die = recent[0].die;
	return NULL;
}

void debuginfo_expect_die(struct debuginfo *info, die_id id, Dwarf_Die die)
{
	struct recent_die *recent = info->workers[parallel_worker()].recent_dies;
	recent[1] = (struct recent_die){id, die};
}

die_id debuginfo_die_id(const struct unit *near, Dwarf_Die *die)
{
	uintptr_t inside = (uintptr_t)die->addr - (uintptr_t)near->bytes.data;
	if (inside < near->bytes.size)
		return die_id_in(near, (uint32_t)inside);
	const struct worker_state *worker = &near->info->workers[parallel_worker()];
	const Dwarf *owner = dwarf_cu_getdwarf(die->cu);
	/* No reference leads out of a split unit. */
	if (owner != worker->dwarf && owner != worker->alt)
		return die_id_in(near, (uint32_t)dwarf_cuoffset(die));
	Dwarf_Off offset = dwarf_dieoffset(die);
	const struct unit *unit = debuginfo_unit_at(near->info, offset, owner == worker->alt);
	/* A DIE of .debug_types has an offset in that section. */
	if (!unit || unit->bytes.data + (offset - unit->offset) != die->addr)
		return NO_DIE;
	return die_id_in(unit, (uint32_t)(offset - unit->offset));
}

uint64_t debuginfo_die_offset(struct debuginfo *info, die_id id)
{
	const struct unit *unit = debuginfo_unit_of(info, id);
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(unit, &facts);
	if (!error && facts->dwo_name) {
		Dwarf_Die die;
		error = debuginfo_die(info, id, &die);
		if (!error)
			return dwarf_dieoffset(&die);
	}
	return unit->offset + die_offset_in_unit(id);
}
