#include "backends/trace/child.h"

#include <signal.h>
#include <spawn.h>
#include <unistd.h>

struct dwfind_error *child_start(const char *const *words, bool has_output_to_error, pid_t *pid)
{
	CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t files;
	CLEANUP(posix_spawnattr_destroy) posix_spawnattr_t settings;
	posix_spawn_file_actions_init(&files);
	posix_spawnattr_init(&settings);
	if (has_output_to_error)
		TRY_ALLOC(posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO) ==
			  0);

	/* A tracer ignores these for its own sake, and exec would pass that on. */
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	posix_spawnattr_setsigdefault(&settings, &signals);
	posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGDEF);
	errno = posix_spawnp(pid, words[0], &files, &settings, (char *const *)words, environ);
	return errno ? error_new(DWFIND_ERROR_UNREADABLE, "cannot run %s: %m", words[0]) : NULL;
}
