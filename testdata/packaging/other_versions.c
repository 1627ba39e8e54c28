/* Passes options as programs built against other versions of the headers would. */
#include <dwfind/dwfind.h>
#include <stdio.h>

static void ask(struct dwfind_target *target, const char *label, const void *options)
{
	struct dwfind_sites *sites;
	struct dwfind_error *error = dwfind_find_sites(target, "main", options, &sites);
	printf("%s %s\n", label,
	       !error ? "answered" : dwfind_error_code(error) == DWFIND_ERROR_USAGE ? "usage" : "?");
	if (!error)
		dwfind_sites_free(sites);
	dwfind_error_free(error);
}

int main(int argc, char **argv)
{
	struct dwfind_context *context;
	struct dwfind_target *target;
	if (argc != 2 || dwfind_context_new(&context) || dwfind_target_open(context, argv[1], &target))
		return 1;

	size_t older = sizeof(older);
	ask(target, "older", &older);
	struct {
		struct dwfind_site_options known;
		size_t added;
	} newer = {{.size = sizeof(newer)}, 0};
	ask(target, "newer", &newer);
	newer.added = 1;
	ask(target, "newer-and-set", &newer);
	ask(target, "unsized", &(struct dwfind_site_options){0});

	dwfind_target_close(target);
	dwfind_context_free(context);
	return 0;
}
