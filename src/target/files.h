/* Small helpers over the file system. */
#ifndef TARGET_FILES_H
#define TARGET_FILES_H

#include "base/arena.h"
#include "base/cursor.h"
#include "base/path.h"

#include <dirent.h>
#include <stdio.h>

/* What the kernel adds to the path of a file that is mapped, but has lost that name. */
#define DELETED_MARK " (deleted)"

/* Absolute, and with no symbolic link, if the file exists. NULL without memory. */
const char *path_canonical(struct arena *arena, const char *path);
const char *path_folder(struct arena *arena, const char *path);
bool path_exists(const char *path);
bool path_is_file(const char *path);
bool path_is_same_file(const char *a, const char *b);

/* For small files, and those of /proc. What is no readable regular file reads as empty. */
MUST_USE struct dwfind_error *read_whole_file(struct arena *arena, const char *path,
					      struct bytes *bytes);
MUST_USE struct dwfind_error *read_text_file(struct arena *arena, const char *path, char **text);
MUST_USE struct dwfind_error *read_text_file_at(struct arena *arena, int folder, const char *path,
						char **text);

/* Where a file system of this type is mounted; else NULL. */
MUST_USE struct dwfind_error *find_mount(struct arena *arena, const char *type,
					 const char **folder);

#define AUTO_STREAM CLEANUP(close_stream)

void close_stream(FILE **stream);

#define AUTO_FOLDER CLEANUP(close_folder)
void close_folder(DIR **folder);

#define AUTO_CLOSE CLEANUP(close_pointee)

/* Both leave -1 behind. A descriptor below 0 is none. */
void close_pointee(int *fd);
int take_descriptor(int *fd);

#endif
