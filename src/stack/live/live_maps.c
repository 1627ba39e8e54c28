#include "stack/live/live_maps.h"

#include "base/text.h"

/* Two files may have had one path, so the module goes by its device and inode too. */
static struct dwfind_error *
file_module(struct modules *modules, const struct process_mapping *mapping, struct module **module)
{
	TRY(modules_get(modules, MODULE_FILE, mapping->key, (struct bytes){0}, module));
	if ((*module)->mapping)
		return NULL;
	struct process_mapping *kept;
	TRY_ALLOC(kept = arena_copy(&modules->arena, mapping, 1, sizeof(*kept)));
	kept->key = (*module)->path;
	kept->shown_path = kept->key + (mapping->shown_path - mapping->key);
	(*module)->mapping = kept;
	return process_name_file(modules->process, kept, &(*module)->path);
}

static struct dwfind_error *vdso_module(struct modules *modules, pid_t tid,
					struct mapped_range range, struct module **module)
{
	TRY(modules_get(modules, MODULE_VDSO, "[vdso]", (struct bytes){0}, module));
	if ((*module)->was_opened)
		return NULL;
	AUTO_FREE uint8_t *copy = malloc(range.end - range.start);
	TRY_ALLOC(copy);
	size_t size = read_process_memory(tid, range.start, copy, range.end - range.start);
	return module_use_memory(modules, *module, (struct bytes){copy, size});
}

/* NULL for memory that holds neither code nor a file. */
static struct dwfind_error *module_of(const struct snapshot *snapshot, struct modules *modules,
				      const struct process_mapping *mapping, struct module **module)
{
	enum module_kind kind = module_kind_of(mapping->shown_path);
	*module = NULL;
	if (kind == MODULE_VDSO)
		return vdso_module(modules, snapshot->stop.threads.items->tid, mapping->range,
				   module);
	if (kind == MODULE_FILE)
		return file_module(modules, mapping, module);
	if (!mapping->is_executable)
		return NULL;
	/* That is a compiler's code, or else a whole program or library. */
	if (starts_with(mapping->shown_path, "/memfd:")) {
		TRY(file_module(modules, mapping, module));
		TRY(module_open(modules, *module));
		if ((*module)->image)
			return NULL;
	}
	return modules_get(modules, MODULE_ANONYMOUS, "[anonymous]", (struct bytes){0}, module);
}

struct dwfind_error *live_map_files(const struct snapshot *snapshot, struct modules *modules,
				    struct address_space *space)
{
	CLEANUP(space_release) struct address_space files = {0};
	VECTOR_FOREACH(line, &snapshot->mappings) {
		struct mapping mapping = {line->range.start, line->range.end, line->range.offset,
					  NULL};
		TRY(module_of(snapshot, modules, line, &mapping.module));
		if (line->is_executable)
			TRY(space_map(space, mapping));
		if (mapping.module && mapping.module->kind == MODULE_FILE)
			TRY(space_map(&files, mapping));
	}
	return space_find_moved_code(modules, space, &files);
}
