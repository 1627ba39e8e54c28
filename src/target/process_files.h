/* What /proc tells of a running process: its mappings, and the ways to their files. */
#ifndef TARGET_PROCESS_FILES_H
#define TARGET_PROCESS_FILES_H

#include "target/moved_code.h"

#include <sys/types.h>

struct process {
	pid_t pid;
	const char *folder; /* /proc/PID, or that of another thread where the first has ended. */
	const char *root;   /* NULL where it sees the files that we see. */
	/* The kernel puts this before the paths of a process that has changed its root. */
	const char *root_prefix;
	const char *program;
	struct arena arena;
};

/* A line of /proc/PID/maps. */
struct process_mapping {
	struct mapped_range range;
	bool is_writable;
	bool is_executable;
	uint64_t inode;
	const char *key;	/* The file's device, inode and path. */
	const char *shown_path; /* It may be empty, or say that the file is deleted. */
};

typedef VECTOR(struct process_mapping) process_mapping_list;

#define AUTO_PROCESS CLEANUP(process_release)

/* Fills a zeroed struct, which is to be released also after a failure. */
MUST_USE struct dwfind_error *process_open(pid_t pid, struct process *process);
void process_release(struct process *process);

/* These give strings that last as long as the process. A file that is absent reads as empty. */
MUST_USE struct dwfind_error *process_read_file(struct process *process, const char *name,
						char **text);
MUST_USE struct dwfind_error *process_read_link(struct process *process, const char *name,
						const char **link);
/* The last number on the line of its status that has `key`, such as "Tgid"; or 0. */
MUST_USE struct dwfind_error *process_status_number(struct process *process, const char *key,
						    pid_t *number);
/* What the process calls a path that /proc shows. */
const char *process_inner_path(const struct process *process, const char *shown_path);

/* Cuts `text` up, and appends its lines. */
MUST_USE struct dwfind_error *process_parse_maps(char *text, process_mapping_list *mappings);
/* NULL where nothing is mapped. */
const struct process_mapping *process_mapping_at(const process_mapping_list *mappings,
						 uint64_t address);

/* A mapped file, by the process's name for it and by the plainest path that leads to it here. */
struct mapped_file {
	const char *name;
	const char *path; /* NULL where it is out of reach. */
};

MUST_USE struct dwfind_error *process_name_file(struct process *process,
						const struct process_mapping *mapping,
						const char **name);
MUST_USE struct dwfind_error *process_find_file(struct process *process,
						const struct process_mapping *mapping,
						struct mapped_file *file);
MUST_USE struct dwfind_error *process_open_image(struct dwfind_context *context,
						 const struct process *process,
						 const struct mapped_file *file,
						 struct image **image);

#endif
