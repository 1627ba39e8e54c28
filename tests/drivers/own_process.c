/*
 * usage: own_process LIBRARY FUNCTION
 * Asks about its own process while it loads and unloads LIBRARY, and prints each answer.
 */
#include <dlfcn.h>
#include <dwfind/dwfind.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(struct dwfind_error *error)
{
	if (error) {
		fprintf(stderr, "%s\n", dwfind_error_message(error));
		exit(1);
	}
}

/* NULL where there are none. */
static struct dwfind_sites *ask(const char *step, struct dwfind_target *target, const char *name)
{
	struct dwfind_sites *sites;
	struct dwfind_error *error = dwfind_find_sites(target, name, NULL, &sites);
	printf("%s %s\n", step, error ? "absent" : "found");
	dwfind_error_free(error);
	return error ? NULL : sites;
}

static void print_own_stack(struct dwfind_context *context)
{
	struct dwfind_stack_reader *reader;
	const struct dwfind_sample *sample;
	prctl(PR_SET_PTRACER, getpid());
	require(dwfind_stack_reader_open_process(context, getpid(), NULL, &reader));
	require(dwfind_stack_reader_next(reader, &sample));
	printf("own %s\n", sample->tid == getpid() ? "thread" : "nothing");
	dwfind_stack_reader_close(reader);
	printf("children %s\n", waitpid(-1, NULL, WNOHANG | __WALL) < 0 ? "none" : "left");
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	struct dwfind_context *context;
	struct dwfind_target *target;
	require(dwfind_context_new(&context));
	require(dwfind_target_open_process(context, getpid(), NULL, &target));
	void *library = dlopen(argv[1], RTLD_NOW);
	if (!library)
		return 2;
	dwfind_sites_free(ask("loaded", target, argv[2]));
	require(dwfind_target_refresh(target));
	struct dwfind_sites *sites = ask("refreshed", target, argv[2]);
	dlclose(library);
	require(dwfind_target_refresh(target));
	dwfind_sites_free(ask("unloaded", target, argv[2]));
	if (sites)
		printf("kept %s\n", sites->items[0]->symbol);
	dwfind_sites_free(sites);
	dwfind_target_close(target);
	print_own_stack(context);
	dwfind_context_free(context);
	return 0;
}
