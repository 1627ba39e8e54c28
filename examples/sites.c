/*
 * Prints each site of a probe point, and what it is inlined into. It is both C and C++:
 *
 *     cc sites.c $(pkg-config --cflags --libs libdwfind) -o sites
 *     ./sites libc malloc
 */
#include <dwfind/dwfind.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_warning(void *stream, enum dwfind_message_level level, const char *text)
{
	if (level == DWFIND_MESSAGE_WARNING)
		(void)fprintf((FILE *)stream, "warning: %s\n", text);
}

static struct dwfind_error *print_sites(struct dwfind_target *target, const char *point)
{
	struct dwfind_sites *sites;
	struct dwfind_error *error = dwfind_find_sites(target, point, NULL, &sites);
	if (error)
		return error;
	for (size_t i = 0; i < sites->count; i++) {
		const struct dwfind_site *site = sites->items[i];
		printf("0x%" PRIx64 " %s", site->address, site->function ? site->function : "??");
		for (const struct dwfind_caller *in = site->callers; in; in = in->next)
			printf(" in %s", in->function ? in->function : "??");
		printf("\n");
	}
	dwfind_sites_free(sites);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		(void)fprintf(stderr, "usage: sites FILE POINT\n");
		return EXIT_FAILURE;
	}
	struct dwfind_context *context = NULL;
	struct dwfind_target *target = NULL;
	struct dwfind_error *error = dwfind_context_new(&context);
	if (!error) {
		dwfind_context_on_message(context, print_warning, stderr);
		error = dwfind_target_open(context, argv[1], &target);
	}
	if (!error)
		error = print_sites(target, argv[2]);
	if (error)
		(void)fprintf(stderr, "error: %s\n", dwfind_error_message(error));

	int status = error ? EXIT_FAILURE : EXIT_SUCCESS;
	dwfind_error_free(error);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return status;
}
