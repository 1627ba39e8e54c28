#include "target/process_files.h"

#include "base/text.h"
#include "target/image_private.h"
#include "target/root.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

void process_release(struct process *process)
{
	arena_release(&process->arena);
}

struct dwfind_error *process_read_file(struct process *process, const char *name, char **text)
{
	const char *path = arena_printf(&process->arena, "%s/%s", process->folder, name);
	TRY_ALLOC(path);
	return read_text_file(&process->arena, path, text);
}

struct dwfind_error *process_read_link(struct process *process, const char *name, const char **link)
{
	const char *path = arena_printf(&process->arena, "%s/%s", process->folder, name);
	TRY_ALLOC(path);
	char buffer[PATH_MAX];
	ssize_t length = readlink(path, buffer, sizeof(buffer));
	if (length < 0 && errno == ENOENT)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "process %d has no program: it has ended, or is a kernel thread",
				 process->pid);
	if (length < 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "cannot read %s: %m; run as the owner of the process, or as root",
				 path);
	TRY_ALLOC(*link = arena_strndup(&process->arena, buffer, (size_t)length));
	return NULL;
}

struct dwfind_error *process_status_number(struct process *process, const char *key, pid_t *number)
{
	char *rest;
	TRY(process_read_file(process, "status", &rest));
	*number = 0;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		const char *last = strrchr(line, '\t');
		if (last && starts_with(line, key) && line[strlen(key)] == ':')
			*number = (pid_t)strtol(last, NULL, 10);
	}
	return NULL;
}

static bool has_ended(const char *link)
{
	char first;
	return readlink(link, &first, 1) < 0 && errno == ENOENT;
}

/* Once the first thread has ended, only the folders of the others show the process's memory. */
static struct dwfind_error *find_living_thread(struct process *process)
{
	struct arena *arena = &process->arena;
	const char *link, *threads;
	TRY_ALLOC(link = arena_printf(arena, "%s/exe", process->folder));
	if (!has_ended(link))
		return NULL;
	AUTO_VECTOR path_list names = {0};
	TRY_ALLOC(threads = arena_printf(arena, "%s/task", process->folder));
	TRY(root_list(arena, NULL, threads, "*", &names));
	VECTOR_FOREACH(name, &names) {
		TRY_ALLOC(link = arena_printf(arena, "/proc/%s/exe", *name));
		if (!has_ended(link)) {
			TRY_ALLOC(process->folder = path_folder(arena, link));
			break;
		}
	}
	return NULL;
}

struct dwfind_error *process_open(pid_t pid, struct process *process)
{
	struct arena *arena = &process->arena;
	process->pid = pid;
	TRY_ALLOC(process->folder = arena_printf(arena, "/proc/%d", pid));
	if (!path_exists(process->folder))
		return error_new(DWFIND_ERROR_UNREADABLE, "there is no process %d", pid);
	TRY(find_living_thread(process));
	TRY(process_read_link(process, "exe", &process->program));
	TRY(process_read_link(process, "root", &process->root_prefix));
	const char *mounts = arena_printf(arena, "%s/ns/mnt", process->folder);
	const char *root = arena_printf(arena, "%s/root", process->folder);
	TRY_ALLOC(mounts && root);
	if (!path_is_same_file(root, "/") || !path_is_same_file(mounts, "/proc/self/ns/mnt"))
		process->root = root;
	return NULL;
}

const char *process_inner_path(const struct process *process, const char *shown_path)
{
	return root_inner_path(process->root_prefix, shown_path) ?: shown_path;
}

static bool parse_mapping(char *line, struct process_mapping *mapping)
{
	char *rest;
	mapping->range.start = strtoull(line, &rest, 16);
	mapping->range.end = strtoull(rest + (*rest == '-'), &rest, 16);
	if (strnlen(rest, sizeof(" rwxp")) < sizeof(" rwxp"))
		return false;
	mapping->is_writable = rest[strlen(" r")] == 'w';
	mapping->is_executable = rest[strlen(" rw")] == 'x';
	mapping->range.offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
	mapping->key = rest += strspn(rest, " ");
	mapping->inode = strtoull(rest + strcspn(rest, " "), &rest, 10);
	mapping->shown_path = rest + strspn(rest, " ");
	return true;
}

struct dwfind_error *process_parse_maps(char *text, process_mapping_list *mappings)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		struct process_mapping mapping;
		if (parse_mapping(line, &mapping))
			TRY(VECTOR_PUSH(mappings, mapping));
	}
	return NULL;
}

const struct process_mapping *process_mapping_at(const process_mapping_list *mappings,
						 uint64_t address)
{
	const struct process_mapping *items = mappings->items;
	size_t index = PARTITION_POINT(i, mappings->count, items[i].range.end <= address);
	return index < mappings->count && items[index].range.start <= address ? &items[index]
									      : NULL;
}

static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;
	return stat(path, &status) == 0 && status.st_ino == inode;
}

/*
 * The plainest path that leads to the very file that is mapped, or NULL. The link in map_files is
 * sure, but takes privileges. The device in maps is of no use: overlays and Btrfs report another.
 */
static struct dwfind_error *reach_file(struct process *process,
				       const struct process_mapping *mapping, const char **path)
{
	struct arena *arena = &process->arena;
	const char *shown = mapping->shown_path;
	const char *inside = root_resolve(arena, process->root, process_inner_path(process, shown));
	const char *link =
		strcmp(shown, process->program) == 0
			? arena_printf(arena, "%s/exe", process->folder)
			: arena_printf(arena, "%s/map_files/%" PRIx64 "-%" PRIx64, process->folder,
				       mapping->range.start, mapping->range.end);
	TRY_ALLOC(inside && link);
	*path = NULL;
	if (path_is_file(link))
		*path = path_is_same_file(inside, link) ? inside : link;
	else if (has_inode(inside, mapping->inode))
		*path = inside;
	if (*path && path_is_same_file(shown, *path))
		*path = shown;
	return NULL;
}

struct dwfind_error *process_name_file(struct process *process,
				       const struct process_mapping *mapping, const char **name)
{
	*name = process_inner_path(process, mapping->shown_path);
	if (ends_with(*name, DELETED_MARK))
		TRY_ALLOC(*name = arena_strndup(&process->arena, *name,
						strlen(*name) - strlen(DELETED_MARK)));
	return NULL;
}

struct dwfind_error *process_find_file(struct process *process,
				       const struct process_mapping *mapping,
				       struct mapped_file *file)
{
	*file = (struct mapped_file){0};
	TRY(process_name_file(process, mapping, &file->name));
	return reach_file(process, mapping, &file->path);
}

struct dwfind_error *process_open_image(struct dwfind_context *context,
					const struct process *process,
					const struct mapped_file *file, struct image **opened)
{
	if (!file->path)
		return error_new(
			DWFIND_ERROR_UNREADABLE,
			"%s has been deleted or replaced, and only root can read the copy that "
			"process %d runs",
			file->name, process->pid);
	AUTO_IMAGE struct image *image = NULL;
	TRY(image_open_in(context, process->root, file->path, &image));
	TRY_ALLOC(image->inner_path = arena_strdup(&image->arena, file->name));
	image->probe_path = image->file->path;
	if (!ends_with(file->path, file->name))
		image->path = image->inner_path;
	*opened = TAKE(image);
	return NULL;
}
