#include "target/loader.h"

#include "base/text.h"

#include <ctype.h>

#define STANDARD_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

enum {
	MAX_CONFIGURATION_FILES = 256,
};

struct dwfind_error *split_folders(struct arena *arena, const char *list, const char *origin,
				   path_list *folders)
{
	while (list && *(list += strspn(list, ":"))) {
		const char *prefix = "";
		if (origin && (starts_with(list, "$ORIGIN") || starts_with(list, "${ORIGIN}"))) {
			prefix = origin;
			list += strcspn(list, "/:");
		}
		size_t length = strcspn(list, ":");
		const char *folder = arena_printf(arena, "%s%.*s", prefix, (int)length, list);
		TRY_ALLOC(folder);
		TRY(VECTOR_PUSH(folders, folder));
		list += length;
	}
	return NULL;
}

/* Appends the paths in `root` that match a pattern in their last component. */
static struct dwfind_error *expand(struct arena *arena, const char *root, const char *pattern,
				   path_list *paths)
{
	const char *folder = path_folder(arena, pattern);
	TRY_ALLOC(folder);
	AUTO_VECTOR path_list names = {0};
	TRY(root_list(arena, root, folder, path_last_component(pattern), &names));
	VECTOR_FOREACH(name, &names) {
		const char *path = arena_printf(arena, "%s/%s", folder, *name);
		TRY_ALLOC(path);
		TRY(VECTOR_PUSH(paths, path));
	}
	return NULL;
}

/* A line of ld.so.conf is a folder, or includes more files. */
static struct dwfind_error *read_configuration(struct arena *arena, const char *root,
					       const char *path, path_list *files,
					       path_list *folders)
{
	TRY_ALLOC(path = root_resolve(arena, root, path));
	char *rest;
	TRY(read_text_file(arena, path, &rest));
	for (char *line; (line = strsep(&rest, "\n"));) {
		char *position;
		line[strcspn(line, "#")] = '\0';
		const char *word = strtok_r(line, " \t\r", &position);
		if (word && word[0] == '/')
			TRY(VECTOR_PUSH(folders, word));
		if (compare_strings(word, "include") != 0)
			continue;
		while ((word = strtok_r(NULL, " \t\r", &position))) {
			TRY_ALLOC(word = word[0] == '/' ? word
							: arena_printf(arena, "/etc/%s", word));
			TRY(expand(arena, root, word, files));
		}
	}
	return NULL;
}

/* ld.so.cache is made from the same files, and an unpacked root has none. */
struct dwfind_error *library_folders(struct arena *arena, const char *root, path_list *folders)
{
	if (!root)
		TRY(split_folders(arena, secure_getenv("LD_LIBRARY_PATH"), NULL, folders));
	AUTO_VECTOR path_list files = {0};
	TRY(VECTOR_PUSH(&files, "/etc/ld.so.conf"));
	for (size_t i = 0; i < files.count && i < MAX_CONFIGURATION_FILES; i++)
		TRY(read_configuration(arena, root, files.items[i], &files, folders));
	TRY(expand(arena, root, "/lib/*-linux-*", folders));
	TRY(expand(arena, root, "/usr/lib/*-linux-*", folders));
	return split_folders(arena, "/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib", NULL,
			     folders);
}

bool is_short_for(const char *name, const char *file_name)
{
	if (!starts_with(file_name, name))
		return false;
	const char *rest = file_name + strlen(name);
	bool has_version = (rest[0] == '.' || rest[0] == '-') && isdigit((unsigned char)rest[1]);
	return rest[0] == '\0' || strcmp(rest, ".so") == 0 || starts_with(rest, ".so.") ||
	       (has_version && strstr(file_name, ".so"));
}

static bool is_for_same_machine(const struct elf_file *a, const struct elf_file *b)
{
	return a->header.e_machine == b->header.e_machine &&
	       elf_file_address_size(a) == elf_file_address_size(b) &&
	       elf_file_is_big_endian(a) == elf_file_is_big_endian(b);
}

/* Gives NULL for what is no ELF file, such as the linker script libc.so. */
static struct dwfind_error *open_if_elf(const char *root, const char *folder, const char *name,
					struct elf_file **file)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = root_resolve_in(&arena, root, folder, name);
	TRY_ALLOC(path);
	*file = NULL;
	AUTO_ERROR struct dwfind_error *error = elf_file_open(path, file);
	return take_if_fatal(&error);
}

/* The very name is best, and then the highest version. */
static struct dwfind_error *find_library_in(const char *root, const char *folder, const char *name,
					    const struct elf_file *model, struct elf_file **library)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR path_list names = {0};
	const char *pattern = arena_printf(&arena, "%s*", name);
	TRY_ALLOC(pattern);
	TRY(root_list(&arena, root, folder, pattern, &names));
	TRY(VECTOR_PUSH(&names, name));
	for (size_t i = names.count; i-- > 0 && !*library;) {
		if (is_short_for(name, names.items[i]))
			TRY(open_if_elf(root, folder, names.items[i], library));
		if (*library && model && !is_for_same_machine(*library, model))
			elf_file_release(library);
	}
	return NULL;
}

struct dwfind_error *find_library(const char *root, const path_list *folders, const char *name,
				  const struct elf_file *model, struct elf_file **library)
{
	*library = NULL;
	for (size_t i = 0; i < folders->count && !*library; i++)
		TRY(find_library_in(root, folders->items[i], name, model, library));
	return NULL;
}

static struct dwfind_error *find_program(const char *root, const char *name,
					 struct elf_file **program)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR path_list folders = {0};
	TRY(split_folders(&arena, root ? NULL : secure_getenv("PATH"), NULL, &folders));
	TRY(split_folders(&arena, STANDARD_PATH, NULL, &folders));
	*program = NULL;
	VECTOR_FOREACH(folder, &folders) {
		const char *path = root_resolve_in(&arena, root, *folder, name);
		TRY_ALLOC(path);
		if (path_is_file(path))
			return elf_file_open(path, program);
	}
	return NULL;
}

struct dwfind_error *find_program_or_library(const char *root, const char *name,
					     struct elf_file **file)
{
	TRY(find_program(root, name, file));
	if (*file)
		return NULL;
	AUTO_ARENA struct arena arena = {0};
	AUTO_VECTOR path_list folders = {0};
	TRY(library_folders(&arena, root, &folders));
	/* A root may have libraries for several machines. Its shell tells which is its own. */
	AUTO_ELF_FILE struct elf_file *shell = NULL;
	TRY(open_if_elf(root, "/bin", "sh", &shell));
	TRY(find_library(root, &folders, name, shell, file));
	return *file || !shell ? NULL : find_library(root, &folders, name, NULL, file);
}
