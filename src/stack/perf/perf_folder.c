#include "stack/perf/perf_folder.h"

#include "base/text.h"
#include "target/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

enum {
	KNOWN_FOLDER_VERSION = 1,
};

struct entries {
	struct dirent **items;
	int count;
};

struct dwfind_error *perf_folder_open_file(int folder, const char *name, int *fd)
{
	struct stat status;
	AUTO_CLOSE int opened = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (opened < 0 || fstat(opened, &status) != 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "cannot open its file %s: %m", name);
	if (!S_ISREG(status.st_mode))
		return error_new(DWFIND_ERROR_UNREADABLE, "its %s is not a regular file", name);
	*fd = take_descriptor(&opened);
	return NULL;
}

static int is_part(const struct dirent *entry)
{
	if (!starts_with(entry->d_name, PERF_FOLDER_RECORDING "."))
		return false;
	const char *number = entry->d_name + strlen(PERF_FOLDER_RECORDING ".");
	return *number && !number[strspn(number, DECIMAL_DIGITS)];
}

static void entries_release(struct entries *entries)
{
	for (int i = 0; i < entries->count; i++)
		free(entries->items[i]);
	free(entries->items);
}

struct dwfind_error *perf_folder_add_parts(int folder, struct perf_header *header,
					   perf_file_list *files)
{
	if (!header->folder_version)
		return NULL;
	if (folder < 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it is one part of a recording that `perf record --threads` made; "
				 "name the folder that holds it");
	if (header->folder_version != KNOWN_FOLDER_VERSION)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "its layout has version %" PRIu64 ", which is not supported",
				 header->folder_version);
	CLEANUP(entries_release) struct entries entries = {0};
	entries.count = scandirat(folder, ".", &entries.items, is_part, versionsort);
	if (entries.count < 0)
		return errno == ENOMEM ? error_no_memory()
				       : error_new(DWFIND_ERROR_UNREADABLE, "%m");
	if (entries.count == 0)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it lacks the files data.0 and so on, which hold the samples");
	TRY(VECTOR_RESERVE(files, (size_t)entries.count));
	for (int i = 0; i < entries.count; i++) {
		int fd = -1;
		TRY(perf_folder_open_file(folder, entries.items[i]->d_name, &fd));
		TRY(perf_file_open_part(fd, header, &files->items[files->count++]));
	}
	return NULL;
}
