/* A running process as a target, read from /proc. */
#include "base/text.h"
#include "target/loader.h"
#include "target/target_private.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"

struct process {
	struct dwfind_target *target;
	pid_t pid;
	const char *folder; /* /proc/PID */
	const char *root;   /* NULL where it sees the files that we see. */
	/* The kernel puts this before the paths of a process that has changed its root. */
	const char *root_prefix;
	const char *program;
	const char *only;
	struct map images; /* By the mapped file's device, inode and path. */
	struct arena arena;
};

/* A line of /proc/PID/maps that shows code from a file. */
struct code_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	uint64_t inode;
	const char *key;
	const char *shown_path; /* Perhaps with DELETED_MARK. */
};

static void process_release(struct process *process)
{
	target_release(&process->target);
	map_release(&process->images);
	arena_release(&process->arena);
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static struct dwfind_error *read_link(struct process *process, const char *name, const char **link)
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

static struct dwfind_error *process_open(pid_t pid, struct process *process)
{
	struct arena *arena = &process->arena;
	process->pid = pid;
	TRY_ALLOC(process->folder = arena_printf(arena, "/proc/%d", pid));
	if (!path_exists(process->folder))
		return error_new(DWFIND_ERROR_UNREADABLE, "there is no process %d", pid);
	TRY(read_link(process, "exe", &process->program));
	TRY(read_link(process, "root", &process->root_prefix));
	const char *mounts = arena_printf(arena, "%s/ns/mnt", process->folder);
	const char *root = arena_printf(arena, "%s/root", process->folder);
	TRY_ALLOC(mounts && root);
	if (!is_same_file(root, "/") || !is_same_file(mounts, "/proc/self/ns/mnt"))
		process->root = root;
	return NULL;
}

static const char *inner_path_of(const struct process *process, const char *shown_path)
{
	return root_inner_path(process->root_prefix, shown_path) ?: shown_path;
}

static bool parse_mapping(char *line, struct code_mapping *mapping)
{
	char *rest;
	mapping->start = strtoull(line, &rest, 16);
	mapping->end = strtoull(rest + (*rest == '-'), &rest, 16);
	if (strnlen(rest, sizeof(" rwxp")) < sizeof(" rwxp") || rest[strlen(" rw")] != 'x')
		return false;
	mapping->file_offset = strtoull(rest + strlen(" rwxp"), &rest, 16);
	mapping->key = rest += strspn(rest, " ");
	mapping->inode = strtoull(rest + strcspn(rest, " "), &rest, 10);
	mapping->shown_path = rest + strspn(rest, " ");
	return mapping->shown_path[0] == '/';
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
static struct dwfind_error *reach_file(struct process *process, const struct code_mapping *mapping,
				       const char **path)
{
	struct arena *arena = &process->arena;
	const char *shown = mapping->shown_path;
	const char *inside = root_resolve(arena, process->root, inner_path_of(process, shown));
	const char *link = strcmp(shown, process->program) == 0
				   ? arena_printf(arena, "%s/exe", process->folder)
				   : arena_printf(arena, "%s/map_files/%" PRIx64 "-%" PRIx64,
						  process->folder, mapping->start, mapping->end);
	TRY_ALLOC(inside && link);
	*path = NULL;
	if (path_is_file(link))
		*path = is_same_file(inside, link) ? inside : link;
	else if (has_inode(inside, mapping->inode))
		*path = inside;
	if (*path && is_same_file(shown, *path))
		*path = shown;
	return NULL;
}

static struct dwfind_error *is_wanted(struct process *process, const char *name, const char *path,
				      bool *wanted)
{
	const char *only = process->only;
	*wanted = !only || strcmp(only, name) == 0 || is_short_for(only, path_last_component(name));
	if (*wanted || !path)
		return NULL;
	const char *inside = root_resolve(&process->arena, process->root, only);
	TRY_ALLOC(inside);
	*wanted = is_same_file(inside, path) || is_same_file(only, path);
	return NULL;
}

static struct dwfind_error *add_image(struct process *process, const struct code_mapping *mapping,
				      const char *name, const char *path, struct image **added)
{
	struct dwfind_target *target = process->target;
	AUTO_IMAGE struct image *image = NULL;
	TRY(image_open_in(target->context, process->root, path, &image));
	TRY_ALLOC(image->inner_path = arena_strdup(&image->arena, name));
	image->probe_path = image->file->path;
	if (!ends_with(path, name))
		image->path = image->inner_path;
	TRY(target_add(target, TAKE(image)));

	struct image **images = target->images.items;
	*added = images[target->images.count - 1];
	if (strcmp(mapping->shown_path, process->program) == 0) {
		memmove(images + 1, images, (target->images.count - 1) * sizeof(struct image *));
		images[0] = *added;
	}
	return NULL;
}

static struct dwfind_error *out_of_reach(const struct process *process, const char *name)
{
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "%s has been deleted or replaced, and only root can read the copy that "
			 "process %d runs",
			 name, process->pid);
}

/* Gives NULL for a file that is not wanted or cannot be used. */
static struct dwfind_error *
open_mapped_file(struct process *process, const struct code_mapping *mapping, struct image **image)
{
	struct dwfind_context *context = process->target->context;
	const char *name = inner_path_of(process, mapping->shown_path);
	if (ends_with(name, DELETED_MARK))
		TRY_ALLOC(name = arena_strndup(&process->arena, name,
					       strlen(name) - strlen(DELETED_MARK)));
	const char *path = NULL;
	bool wanted = false;
	TRY(reach_file(process, mapping, &path));
	TRY(is_wanted(process, name, path, &wanted));
	if (!wanted)
		return NULL;
	AUTO_ERROR struct dwfind_error *error =
		path ? add_image(process, mapping, name, path, image) : out_of_reach(process, name);
	/* A compiler at run time keeps its code in files like these, which are seldom ELF. */
	if (starts_with(name, "/memfd:") || starts_with(name, "/dev/") ||
	    starts_with(name, "/SYSV"))
		return NULL;
	return context_tolerate(context, TAKE(error));
}

/* Segments may share a page of the file, so only an executable one can tell where code went. */
static bool find_bias(const struct elf_file *file, const struct code_mapping *mapping,
		      uint64_t *bias)
{
	uint64_t end_offset = mapping->file_offset + (mapping->end - mapping->start);
	VECTOR_FOREACH(segment, &file->segments) {
		if ((segment->p_flags & PF_X) && segment->p_offset < end_offset &&
		    mapping->file_offset < segment->p_offset + segment->p_filesz) {
			*bias = mapping->start - mapping->file_offset -
				(segment->p_vaddr - segment->p_offset);
			return true;
		}
	}
	return false;
}

static struct dwfind_error *place_image(struct dwfind_target *target, struct image *image,
					const struct code_mapping *mapping)
{
	uint64_t bias;
	if (!find_bias(image->file, mapping, &bias) ||
	    (image->is_loaded && bias == image->load_bias))
		return NULL;
	if (!image->is_loaded)
		image->load_bias = bias;
	image->is_loaded = true;
	const GElf_Phdr *first = image->file->segments.items;
	const GElf_Phdr *last = first + image->file->segments.count - 1;
	return VECTOR_PUSH(&target->mappings,
			   (struct image_mapping){bias + first->p_vaddr,
						  bias + last->p_vaddr + last->p_memsz, bias,
						  image});
}

static struct dwfind_error *add_mapping(struct process *process, const struct code_mapping *mapping)
{
	/* A file that gave no image is entered with the process in its place. */
	void *known = map_get_string(&process->images, mapping->key);
	if (!known) {
		struct image *image = NULL;
		TRY(open_mapped_file(process, mapping, &image));
		known = image ? (void *)image : process;
		TRY(map_put_string(&process->images, mapping->key, known));
	}
	return known == process ? NULL : place_image(process->target, known, mapping);
}

static struct dwfind_error *read_mappings(struct process *process)
{
	const char *path = arena_printf(&process->arena, "%s/maps", process->folder);
	TRY_ALLOC(path);
	char *rest;
	TRY(read_text_file(&process->arena, path, &rest));
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct code_mapping mapping;
		if (parse_mapping(line, &mapping))
			TRY(add_mapping(process, &mapping));
	}
	if (process->target->images.count > 0)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "process %d has not loaded %s; %s lists its files", process->pid,
			 process->only ?: "any readable ELF file", path);
}

struct dwfind_error *dwfind_target_open_process(struct dwfind_context *context, pid_t pid,
						const char *only, struct dwfind_target **target)
{
	CLEANUP(process_release) struct process process = {.only = only};
	TRY(process_open(pid, &process));
	TRY(target_new(context, TARGET_PROCESS, &process.target));
	TRY(read_mappings(&process));
	*target = TAKE(process.target);
	return NULL;
}

struct dwfind_error *dwfind_target_open_in_root_of(struct dwfind_context *context, pid_t pid,
						   const char *name, struct dwfind_target **target)
{
	CLEANUP(process_release) struct process process = {0};
	TRY(process_open(pid, &process));
	if (name[0] != '/' && strchr(name, '/')) {
		const char *folder = "";
		TRY(read_link(&process, "cwd", &folder));
		TRY_ALLOC(name = arena_printf(&process.arena, "%s/%s", folder, name));
		name = inner_path_of(&process, name);
	}
	struct image *image;
	TRY(image_open_in_root(context, process.root, name, &image));
	if (process.root)
		image->probe_path = image->file->path;
	return target_of_image(image, TARGET_FILE, target);
}
