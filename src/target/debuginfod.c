/* libdebuginfod brings some thirty libraries with it, so it is loaded only when it is needed. */
#include "target/debuginfod.h"

#include "target/debug_file.h"
#include "target/files.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

enum {
	MAX_BUILD_ID_SIZE = 64, /* libdebuginfod's own limit. */
};

#define ENTRY_POINT(library, name) ((__typeof__(name) *)dlsym((library), #name))

struct download {
	struct dwfind_context *context;
	const char *task;
	__typeof__(debuginfod_get_url) *get_url;
	bool has_reported;
};

/* The callback can reach the client's own user data only through the library's handle. */
static _Thread_local struct download *this_download;

bool debuginfod_is_enabled(void)
{
	const char *servers = secure_getenv(DEBUGINFOD_URLS_ENV_VAR);
	return servers && servers[strspn(servers, " ")] != '\0';
}

static int report_progress(debuginfod_client *client, long done, long total)
{
	/* With no URL, the library is only waiting for a server or tidying its cache. */
	bool is_receiving = this_download->get_url(client) && done > 0;
	context_progress(this_download->context, this_download->task,
			 is_receiving ? (uint64_t)done : 0,
			 is_receiving && total > 0 ? (uint64_t)total : 0);
	this_download->has_reported = true;
	return 0;
}

/* Gives a descriptor, or an errno value below 0. */
static int request(void *library, debuginfod_client *client, enum debuginfod_file kind,
		   struct bytes id, const char *name, char **path)
{
	ENTRY_POINT(library, debuginfod_set_progressfn)(client, report_progress);
	switch (kind) {
	case FETCH_DEBUGINFO:
		return ENTRY_POINT(library, debuginfod_find_debuginfo)(client, id.data,
								       (int)id.size, path);
	case FETCH_EXECUTABLE:
		return ENTRY_POINT(library, debuginfod_find_executable)(client, id.data,
									(int)id.size, path);
	case FETCH_SOURCE:
		return ENTRY_POINT(library, debuginfod_find_source)(client, id.data, (int)id.size,
								    name, path);
	}
	return -EINVAL;
}

static struct dwfind_error *failure(int code)
{
	if (code == ENOENT)
		return error_new(DWFIND_ERROR_MISSING_FILE, "debuginfod, which does not have it");
	if (code == ETIME)
		return error_new(
			DWFIND_ERROR_MISSING_FILE,
			"debuginfod, which was too slow (DEBUGINFOD_TIMEOUT sets the limit)");
	errno = code;
	return error_new(DWFIND_ERROR_MISSING_FILE, "debuginfod, which failed: %m");
}

struct dwfind_error *debuginfod_fetch(struct dwfind_context *context, enum debuginfod_file kind,
				      struct bytes build_id, const char *name, char **path)
{
	if (build_id.size == 0 || build_id.size > MAX_BUILD_ID_SIZE)
		return failure(ENOENT);
	/* It stays loaded: the TLS libraries under it do not survive being unloaded. */
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	if (!library)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "debuginfod, whose client is not installed: %s", dlerror());
	AUTO_ARENA struct arena arena = {0};
	struct download download = {
		.context = context,
		.task = arena_printf(&arena, "downloading %s%s",
				     kind == FETCH_DEBUGINFO ? "debuginfo for " : "",
				     path_last_component(name)),
		.get_url = ENTRY_POINT(library, debuginfod_get_url)};
	TRY_ALLOC(download.task);
	debuginfod_client *client = ENTRY_POINT(library, debuginfod_begin)();
	if (!client)
		return error_new(DWFIND_ERROR_MISSING_FILE,
				 "debuginfod, whose client could not start, or was built without "
				 "network support");
	this_download = &download;
	AUTO_CLOSE int result = request(library, client, kind, build_id, name, path);
	this_download = NULL;
	ENTRY_POINT(library, debuginfod_end)(client);
	if (download.has_reported)
		context_progress(context, NULL, 0, 0);
	return result < 0 ? failure(-result) : NULL;
}

char *image_fetch_source(struct image *image, const char *recorded_path)
{
	if (!debuginfod_is_enabled() || recorded_path[0] != '/')
		return NULL;
	char *path = NULL;
	AUTO_ERROR struct dwfind_error *error = debuginfod_fetch(
		image_context(image), FETCH_SOURCE, image_build_id(image), recorded_path, &path);
	if (error)
		context_detail(image_context(image), "for %s, tried %s", recorded_path,
			       dwfind_error_message(error));
	return error ? NULL : path;
}
