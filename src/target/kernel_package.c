#include "target/kernel_package.h"

#include "target/files.h"
#include "target/running_kernel.h"

/* The banner names the kernel's builder. A container's os-release may name another system. */
static struct dwfind_error *name_package(struct arena *arena, const char *release,
					 struct text *text)
{
	static const struct {
		const char *system, *mark, *before, *after;
	} packages[] = {
		{"Debian", "debian-kernel@", "linux-image-", "-dbg"},
		{"Ubuntu", "-Ubuntu ", "linux-image-", "-dbgsym"},
		{"Fedora", "(Red Hat ", "kernel-debuginfo-", ""},
	};
	char *banner;
	const char *running = running_kernel_release(arena);
	TRY_ALLOC(running);
	TRY(read_text_file(arena, "/proc/version", &banner));
	for (size_t i = 0; strcmp(release, running) == 0 && i < COUNT_OF(packages); i++) {
		if (strstr(banner, packages[i].mark)) {
			text_printf(text, "%s%s%s", packages[i].before, release, packages[i].after);
			return NULL;
		}
	}
	text_append(text, "the kernel's debuginfo package (");
	for (size_t i = 0; i < COUNT_OF(packages); i++)
		text_printf(text, "%s%s%s%s on %s", i ? ", " : "", packages[i].before,
			    *release ? release : "RELEASE", packages[i].after, packages[i].system);
	text_append(text, "), build with CONFIG_DEBUG_INFO");
	return NULL;
}

struct dwfind_error *advise_kernel_package(struct file_search *search, const char *release,
					   const struct dwfind_remedy *remedies,
					   struct dwfind_error *error)
{
	AUTO_ERROR struct dwfind_error *cause = error;
	AUTO_TEXT struct text package = {0};
	TRY(name_package(&search->arena, release, &package));
	context_suggest(search->context, DWFIND_MESSAGE_DETAIL, remedies, "%s\ntried:%s",
			dwfind_error_message(cause), text_string(&search->tried));
	if (search->rejection)
		cause = error_suggest(error_add_line(cause, "%s", search->rejection), remedies);
	return error_add_line(TAKE(cause), "install %s, or set DEBUGINFOD_URLS",
			      text_string(&package));
}
