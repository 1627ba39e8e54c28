#include "stack/jit_modules.h"

#include "base/text.h"
#include "target/root.h"

#define MAP_PATH "/tmp/perf-%d.map"

/* The loader and the vDSO lie highest, at addresses that each process draws anew. */
static struct dwfind_error *has_layout(struct process *process, const struct address_space *space,
				       bool *has)
{
	const struct mapping *highest = NULL;
	VECTOR_FOREACH(mapping, &space->mappings)
		if (mapping->module->kind != MODULE_ANONYMOUS)
			highest = mapping;
	AUTO_VECTOR process_mapping_list mappings = {0};
	char *text;
	TRY(process_read_file(process, "maps", &text));
	TRY(process_parse_maps(text, &mappings));
	VECTOR_FOREACH(mapping, &mappings)
		*has |= highest && mapping->is_executable && mapping->range.start == highest->start;
	return NULL;
}

/* In a container, the process has its own /tmp and its own ID. */
static struct dwfind_error *path_in_process(struct process *process, struct arena *arena,
					    const char **path)
{
	pid_t own_pid;
	TRY(process_status_number(process, "NStgid", &own_pid));
	const char *inner = arena_printf(arena, MAP_PATH, own_pid ?: process->pid);
	TRY_ALLOC(inner && (*path = root_resolve(arena, process->root, inner)));
	TRY_ALLOC(*path = arena_strdup(arena, *path));
	return NULL;
}

/* Leaves `path` alone unless the recorded process still runs here. */
static struct dwfind_error *path_if_running(struct modules *modules,
					    const struct address_space *space, int32_t pid,
					    const char **path)
{
	bool is_here = false, is_same = false;
	if (!modules->context->sysroot)
		TRY(modules_are_of_running_kernel(modules, &is_here));
	if (!is_here)
		return NULL;
	AUTO_PROCESS struct process process = {0};
	AUTO_ERROR struct dwfind_error *gone = process_open(pid, &process);
	if (gone)
		return take_if_fatal(&gone);
	TRY(has_layout(&process, space, &is_same));
	return is_same ? path_in_process(&process, &modules->arena, path) : NULL;
}

static struct dwfind_error *find_map(struct modules *modules, const struct address_space *space,
				     int32_t pid, const char **path)
{
	struct arena *arena = &modules->arena;
	if (modules->process)
		return path_in_process(modules->process, arena, path);
	*path = NULL;
	TRY(path_if_running(modules, space, pid, path));
	if (*path && path_is_file(*path))
		return NULL;
	const char *inner = arena_printf(arena, MAP_PATH, pid);
	TRY_ALLOC(inner && (*path = root_resolve(arena, modules->context->sysroot, inner)));
	return NULL;
}

static struct dwfind_error *read_map(struct modules *modules, struct module *module)
{
	char *text;
	size_t bad_lines;
	module->was_opened = true;
	TRY(read_text_file(&modules->arena, module->path, &text));
	TRY(jit_map_parse(text, &module->jit, &bad_lines));
	if (bad_lines)
		context_warn(
			modules->context,
			"%s has %zu line%s other than the plain text \"START SIZE NAME\", left out",
			module->path, bad_lines, plural(bad_lines));
	context_detail(modules->context, "%s names %zu piece%s of code", module->path,
		       module->jit.names.count, plural(module->jit.names.count));
	return NULL;
}

struct dwfind_error *jit_module(struct modules *modules, const struct address_space *space,
				int32_t pid, struct module **module)
{
	*module = map_get(&modules->jit_by_pid, (uint32_t)pid);
	if (*module)
		return NULL;
	const char *path;
	TRY(find_map(modules, space, pid, &path));
	TRY(modules_get(modules, MODULE_ANONYMOUS, path, (struct bytes){0}, module));
	if (!(*module)->was_opened)
		TRY(read_map(modules, *module));
	return map_put(&modules->jit_by_pid, (uint32_t)pid, *module);
}
