/* A running process as a target. */
#include "base/text.h"
#include "target/loader.h"
#include "target/process_files.h"
#include "target/target_private.h"

enum {
	/* In /proc/PID/stat, counted from the field after the name. */
	START_TIME_FIELD = 19,
};

/* What the process has mapped now. The target takes it over only once it is whole. */
struct survey {
	struct dwfind_target *target;
	struct process process;
	struct map known; /* By the key of a mapping. A file that gave no image has the survey. */
	struct image *program;
	image_mapping_list mappings;
};

static void survey_release(struct survey *survey)
{
	process_release(&survey->process);
	map_release(&survey->known);
	vector_release(&survey->mappings);
}

static struct dwfind_error *is_wanted(struct survey *survey, const struct mapped_file *file,
				      bool *wanted)
{
	const char *only = survey->target->process.only;
	*wanted = !only || strcmp(only, file->name) == 0 ||
		  is_short_for(only, path_last_component(file->name));
	if (*wanted || !file->path)
		return NULL;
	const char *inside = root_resolve(&survey->process.arena, survey->process.root, only);
	TRY_ALLOC(inside);
	*wanted = path_is_same_file(inside, file->path) || path_is_same_file(only, file->path);
	return NULL;
}

/* Gives NULL for a file that is not wanted. */
static struct dwfind_error *open_mapped_file(struct survey *survey,
					     const struct process_mapping *mapping,
					     struct image **opened)
{
	struct dwfind_target *target = survey->target;
	struct mapped_file file;
	bool wanted = false;
	TRY(process_find_file(&survey->process, mapping, &file));
	TRY(is_wanted(survey, &file, &wanted));
	if (!wanted)
		return NULL;
	AUTO_IMAGE struct image *image = NULL;
	TRY(process_open_image(target->context, &survey->process, &file, &image));
	TRY_ALLOC(image->mapping_key = arena_strdup(&image->arena, mapping->key));
	TRY(VECTOR_PUSH(&target->unloaded, image));
	*opened = TAKE(image);
	return NULL;
}

/* Data, and the code of a compiler at run time, are in files that are seldom ELF. */
static bool should_be_elf(const struct process_mapping *mapping)
{
	const char *path = mapping->shown_path;
	return mapping->is_executable && !is_anonymous_path(path) && !starts_with(path, "/dev/") &&
	       !starts_with(path, "/SYSV");
}

/* NULL for a file that is not wanted or cannot be used. */
static struct dwfind_error *image_of(struct survey *survey, const struct process_mapping *mapping,
				     struct image **image)
{
	void *known = map_get_string(&survey->known, mapping->key);
	*image = known == survey ? NULL : known;
	if (!known && mapping->shown_path[0] == '/') {
		AUTO_ERROR struct dwfind_error *error = open_mapped_file(survey, mapping, image);
		TRY(take_if_fatal(&error));
		/* The file may yet be mapped as code, and get its warning then. */
		if (error && !should_be_elf(mapping))
			return NULL;
		TRY(context_tolerate(survey->target->context, TAKE(error)));
		TRY(map_put_string(&survey->known, mapping->key, *image ? (void *)*image : survey));
	}
	if (*image && strcmp(mapping->shown_path, survey->process.program) == 0)
		survey->program = *image;
	return NULL;
}

/* Segments may share a page of the file, so only an executable one can tell where code went. */
static bool find_bias(const struct elf_file *file, struct mapped_range code, uint64_t *bias)
{
	uint64_t end_offset = code.offset + (code.end - code.start);
	VECTOR_FOREACH(segment, &file->segments) {
		if ((segment->p_flags & PF_X) && segment->p_offset < end_offset &&
		    code.offset < segment->p_offset + segment->p_filesz) {
			*bias = code.start - code.offset - (segment->p_vaddr - segment->p_offset);
			return true;
		}
	}
	return false;
}

static struct dwfind_error *place_image(struct survey *survey, struct image *image,
					struct mapped_range code, bool is_moved)
{
	uint64_t bias;
	if (!find_bias(image->file, code, &bias))
		return NULL;
	size_t count = survey->mappings.count;
	if (!count || survey->mappings.items[count - 1].image != image ||
	    survey->mappings.items[count - 1].bias != bias) {
		const GElf_Phdr *first = image->file->segments.items;
		const GElf_Phdr *last = first + image->file->segments.count - 1;
		TRY(VECTOR_PUSH(&survey->mappings,
				(struct image_mapping){.start = bias + first->p_vaddr,
						       .end = bias + last->p_vaddr + last->p_memsz,
						       .bias = bias,
						       .image = image}));
	}
	struct range *moved = &survey->mappings.items[survey->mappings.count - 1].moved_code;
	if (is_moved)
		*moved = (struct range){moved->high ? moved->low : code.start - bias,
					code.end - bias};
	return NULL;
}

static struct dwfind_error *add_code(struct survey *survey, const process_mapping_list *all,
				     size_t index)
{
	const struct process_mapping *mapping = &all->items[index];
	struct image *image;
	TRY(image_of(survey, mapping, &image));
	if (image)
		return place_image(survey, image, mapping->range, false);
	if (!is_anonymous_path(mapping->shown_path))
		return NULL;
	struct range anonymous = {mapping->range.start, mapping->range.end};
	for (size_t near = index ? index - 1 : 1; near <= index + 1 && near < all->count;
	     near += 2) {
		struct mapped_range code;
		TRY(image_of(survey, &all->items[near], &image));
		if (image && find_moved_code(image, all->items[near].range, anonymous, &code))
			return place_image(survey, image, code, true);
	}
	return NULL;
}

static struct dwfind_error *remember_images(struct survey *survey, const image_list *images)
{
	VECTOR_FOREACH(image, images)
		TRY(map_put_string(&survey->known, (*image)->mapping_key, *image));
	return NULL;
}

static struct dwfind_error *read_mappings(struct survey *survey)
{
	struct process *process = &survey->process;
	AUTO_VECTOR process_mapping_list all = {0};
	char *text;
	TRY(remember_images(survey, &survey->target->images));
	TRY(remember_images(survey, &survey->target->unloaded));
	TRY(process_read_file(process, "maps", &text));
	TRY(process_parse_maps(text, &all));
	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].is_executable)
			TRY(add_code(survey, &all, i));
	if (survey->mappings.count > 0)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "process %d has not loaded %s; %s/maps lists its files", process->pid,
			 survey->target->process.only ?: "any readable ELF file", process->folder);
}

static void load_image(struct dwfind_target *target, const struct image_mapping *mapping)
{
	struct image *image = mapping->image;
	if (image->is_loaded)
		return;
	image->is_loaded = true;
	image->load_bias = mapping->bias;
	image->moved_code = mapping->moved_code;
	target->images.items[target->images.count++] = image;
}

/* Results point into the images that have gone, so those stay open. */
static struct dwfind_error *hand_over(struct survey *survey)
{
	struct dwfind_target *target = survey->target;
	image_list *unloaded = &target->unloaded;
	TRY(VECTOR_RESERVE(unloaded, target->images.count));
	TRY(VECTOR_RESERVE(&target->images, survey->mappings.count));
	VECTOR_FOREACH(image, &target->images) {
		(*image)->is_loaded = false;
		unloaded->items[unloaded->count++] = *image;
	}
	target->images.count = 0;
	VECTOR_FOREACH(mapping, &survey->mappings)
		if (mapping->image == survey->program)
			load_image(target, mapping);
	VECTOR_FOREACH(mapping, &survey->mappings)
		load_image(target, mapping);

	size_t kept = 0;
	VECTOR_FOREACH(image, unloaded)
		if (!(*image)->is_loaded)
			unloaded->items[kept++] = *image;
	unloaded->count = kept;
	image_mapping_list old = target->mappings;
	target->mappings = survey->mappings;
	survey->mappings = old;
	return NULL;
}

/* An ID is used again, but not within one tick of the clock. */
static struct dwfind_error *check_identity(struct survey *survey)
{
	struct process *process = &survey->process;
	const char *path = arena_printf(&process->arena, "/proc/%d/stat", process->pid);
	char *text;
	TRY_ALLOC(path);
	TRY(read_text_file(&process->arena, path, &text));
	const char *field = strrchr(text, ')');
	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	uint64_t started = field ? strtoull(field, NULL, 10) : 0;
	if (survey->target->images.count && started != survey->target->process.start_time)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "process %d has ended, and another has its ID", process->pid);
	survey->target->process.start_time = started;
	return NULL;
}

struct dwfind_error *dwfind_target_refresh(struct dwfind_target *target)
{
	if (target->origin != TARGET_PROCESS)
		return error_new(DWFIND_ERROR_USAGE, "only a process can be refreshed");
	CLEANUP(survey_release) struct survey survey = {.target = target};
	TRY(process_open(target->process.pid, &survey.process));
	TRY(check_identity(&survey));
	TRY(read_mappings(&survey));
	return hand_over(&survey);
}

struct dwfind_error *dwfind_target_open_process(struct dwfind_context *context, pid_t pid,
						const char *only, struct dwfind_target **opened)
{
	AUTO_TARGET struct dwfind_target *target = NULL;
	TRY(target_new(context, TARGET_PROCESS, &target));
	target->process.pid = pid;
	if (only)
		TRY_ALLOC(target->process.only = strdup(only));
	TRY(dwfind_target_refresh(target));
	*opened = TAKE(target);
	return NULL;
}

struct dwfind_error *dwfind_target_open_in_root_of(struct dwfind_context *context, pid_t pid,
						   const char *name, struct dwfind_target **target)
{
	AUTO_PROCESS struct process process = {0};
	TRY(process_open(pid, &process));
	if (name[0] != '/' && strchr(name, '/')) {
		const char *folder = "";
		TRY(process_read_link(&process, "cwd", &folder));
		TRY_ALLOC(name = arena_printf(&process.arena, "%s/%s", folder, name));
		name = process_inner_path(&process, name);
	}
	struct image *image;
	TRY(image_open_in_root(context, process.root, name, &image));
	if (process.root)
		image->probe_path = image->file->path;
	return target_of_image(image, TARGET_FILE, target);
}
