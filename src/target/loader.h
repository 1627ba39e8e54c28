/* Finding programs and libraries by bare name, as the shell and the dynamic loader do. */
#ifndef TARGET_LOADER_H
#define TARGET_LOADER_H

#include "target/elf_file.h"
#include "target/root.h"

/* Appends the folders of a list such as PATH. "$ORIGIN" stands for `origin`, unless it is NULL. */
MUST_USE struct dwfind_error *split_folders(struct arena *arena, const char *list,
					    const char *origin, path_list *folders);
/* Appends the folders in which the loader of `root` looks, as `root` calls them. */
MUST_USE struct dwfind_error *library_folders(struct arena *arena, const char *root,
					      path_list *folders);

/* Whether "libc", "libc.so" or "libc.so.6" is short for a file's name. */
bool is_short_for(const char *name, const char *file_name);

/*
 * These give NULL where there is no such file. A library is one for the machine of `model`,
 * unless that is NULL; of several versions, it is the highest.
 */
MUST_USE struct dwfind_error *find_library(const char *root, const path_list *folders,
					   const char *name, const struct elf_file *model,
					   struct elf_file **library);
MUST_USE struct dwfind_error *find_program_or_library(const char *root, const char *name,
						      struct elf_file **file);

#endif
