/*
 * Trying places for an ELF file, until one has a file that is proved to be the right one. Each try
 * does nothing once the search is over, so a search reads as a plain list of places.
 */
#ifndef TARGET_FILE_SEARCH_H
#define TARGET_FILE_SEARCH_H

#include "base/context.h"
#include "base/text.h"
#include "target/debuginfod.h"
#include "target/elf_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct debug_folder {
	const char *root;
	const char *path;
};

struct file_search {
	/* What the file must be. With neither a build ID nor a CRC, any ELF file will do. */
	struct dwfind_context *context;
	struct bytes build_id;
	const uint32_t *crc;
	const struct elf_file *stripped; /* The file that it is to be the debug file of, or NULL. */
	bool wants_dwarf;

	VECTOR(struct debug_folder) debug_folders;
	/* A file that lacks the DWARF that is wanted is kept, until a better one turns up. */
	struct elf_file *found;
	bool is_over;
	struct text tried;     /* One line for each place, each after a newline. */
	const char *rejection; /* Why the first file that was there would not do. */
	struct map seen;
	bool lacks_memory;
	struct arena arena;
};

#define AUTO_SEARCH CLEANUP(search_release)

/*
 * Sets `debug_folders`: the user's, that of `root`, that of an unpacked tree that holds the file
 * `near` (which may be NULL), and this machine's.
 */
MUST_USE struct dwfind_error *search_set_debug_folders(struct file_search *search, const char *root,
						       const char *near);

/* Whether the search has not been to `path` yet, which must last as long as the search. */
bool search_is_new(struct file_search *search, const char *path);
PRINTF_LIKE(3, 4)
void search_try(struct file_search *search, const char *root, const char *format, ...);
/* ".build-id/xx/REST", with `suffix`, in `folder` or in each of the debug folders. */
void search_try_build_id_in(struct file_search *search, struct debug_folder folder,
			    const char *suffix);
void search_try_build_id(struct file_search *search, const char *suffix);
void search_try_debuginfod(struct file_search *search, enum debuginfod_file kind,
			   const char *purpose);

/* Fails where memory ran out on the way. */
MUST_USE struct dwfind_error *search_status(const struct file_search *search);
/* Consumes `error`, and adds the places that were tried. */
MUST_USE struct dwfind_error *search_add_tried(const struct file_search *search,
					       struct dwfind_error *error);
void search_release(struct file_search *search);

#endif
