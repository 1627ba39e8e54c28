#include "remedy.h"

#include "allocation.h"

/* A string to free, or NULL for a kind of a later library. */
static char *word_remedy(const struct dwfind_remedy *remedy)
{
	const char *subject = remedy->subject;
	switch (remedy->kind) {
	case DWFIND_REMEDY_EXPLAIN:
		return new_text("For the evidence, see dwfind --why '%s'.", subject);
	case DWFIND_REMEDY_EXPLAIN_EACH:
		return new_text("dwfind -v --why '%s' lists them all.", subject);
	case DWFIND_REMEDY_FIND_SITES:
		return new_text("dwfind -P '%s' shows its sites.", subject);
	case DWFIND_REMEDY_LIST_LINES:
		return new_text("dwfind -L '%s' shows the lines.", subject);
	case DWFIND_REMEDY_LIST_FUNCTIONS:
		return new_text("List the functions with dwfind -F.");
	case DWFIND_REMEDY_LIST_MARKERS:
		return new_text("dwfind --markers lists them all.");
	case DWFIND_REMEDY_LIST_EVENTS:
		return new_text("dwfind -l lists the events.");
	case DWFIND_REMEDY_LIST_RULES:
		return new_text("dwfind --list-rules shows the rules.");
	case DWFIND_REMEDY_CHECK:
		return new_text("dwfind --check lists all such faults.");
	case DWFIND_REMEDY_READ_STACKS:
		return new_text("dwfind --stack '%s' shows its stacks.", subject);
	case DWFIND_REMEDY_ONLY_DEFINE:
		return new_text("Use -D to write probes for another machine.");
	case DWFIND_REMEDY_USE_TRACEFS:
		return new_text("Use --format=tracefs.");
	case DWFIND_REMEDY_USE_BPFTRACE:
		return new_text("--trace and -D with --format=bpftrace take computed values.");
	case DWFIND_REMEDY_USE_NEWER_BPFTRACE:
		return new_text("For bpftrace 0.20 and later, use --format=bpftrace-0.20.");
	case DWFIND_REMEDY_SEE_DETAILS:
		return new_text("-v gives the details.");
	case DWFIND_REMEDY_NAME_PROGRAM:
		return subject ? new_text("Ask for it there, with -x %s.", subject)
			       : new_text("Name the program with -x.");
	case DWFIND_REMEDY_NAME_KERNEL:
		return new_text("Name the vmlinux with -k.");
	case DWFIND_REMEDY_NAME_MODULE:
		return new_text("Ask for it there, with -m %s.", subject);
	case DWFIND_REMEDY_SET_SYSROOT:
		return new_text("Name the root of the other machine's files with --sysroot.");
	case DWFIND_REMEDY_ADD_DEBUG_DIR:
		return new_text("Name a folder of debug files with --debug-dir.");
	case DWFIND_REMEDY_ADD_SOURCE_DIR:
		return new_text("Name the tree that was compiled with -s DIR, or use --source-map "
				"OLD=NEW.");
	case DWFIND_REMEDY_GIVE_LOAD_ADDRESS:
		return new_text("For a run-time address, use --load-address, or -p for a process.");
	case DWFIND_REMEDY_GIVE_KASLR_OFFSET:
		return new_text("For a run-time address, use --kaslr-offset, with 'auto' for the "
				"running kernel.");
	case DWFIND_REMEDY_KEEP_INLINES:
		return new_text("Leave --no-inlines out.");
	case DWFIND_REMEDY_ALLOW_MORE_SITES:
		return new_text("Raise --max-probes, or use --no-inlines.");
	case DWFIND_REMEDY_FORCE:
		return new_text("-f gives the new event a number.");
	case DWFIND_REMEDY_USE_BRANCHES:
		return new_text(
			"--trace and -D with --format=bpftrace use branch sites, and -P with "
			"--branches shows them.");
	case DWFIND_REMEDY_TRACE:
		return new_text("dwfind --trace '%s' runs it.", subject);
	}
	return NULL;
}

char *with_remedies(const char *text, const char *separator, const struct dwfind_remedy *remedies)
{
	char *whole = text ? new_text("%s", text) : NULL;
	for (; whole && remedies; remedies = remedies->next) {
		AUTO_FREE char *sentence = word_remedy(remedies);
		if (!sentence)
			continue;
		AUTO_FREE char *before = whole;
		whole = new_text("%s%s%s", before, separator, sentence);
	}
	return whole;
}

char *describe_error(const struct dwfind_error *error)
{
	return with_remedies(dwfind_error_message(error), "\n", dwfind_error_remedies(error));
}
