/* Prints the remedies that a caller gets with the warnings and the error for FILE and POINT. */
#include <dwfind/dwfind.h>
#include <stdio.h>

static void print_remedies(const char *source, const struct dwfind_remedy *remedy)
{
	for (; remedy; remedy = remedy->next)
		printf("%s %s %s\n", source,
		       remedy->kind == DWFIND_REMEDY_ADD_DEBUG_DIR ? "add-debug-dir"
		       : remedy->kind == DWFIND_REMEDY_LIST_LINES  ? "list-lines"
								   : "other",
		       remedy->subject ? remedy->subject : "-");
}

static void take_message(void *data, const struct dwfind_message *message)
{
	(void)data;
	print_remedies("message", message->remedies);
}

int main(int argc, char **argv)
{
	struct dwfind_context *context;
	struct dwfind_target *target;
	struct dwfind_sites *sites;
	if (argc != 3 || dwfind_context_new(&context))
		return 2;
	dwfind_context_on_full_message(context, take_message, NULL);
	if (dwfind_target_open(context, argv[1], &target))
		return 2;
	struct dwfind_error *error = dwfind_find_sites(target, argv[2], NULL, &sites);
	if (error) {
		print_remedies("error", dwfind_error_remedies(error));
	} else {
		for (const struct dwfind_note *note = sites->caveats; note; note = note->next)
			print_remedies("caveat", note->remedies);
		dwfind_sites_free(sites);
	}
	dwfind_error_free(error);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return 0;
}
