#include "address/logs/oops_release.h"

#include "base/context.h"
#include "target/banner.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \r\n"

struct word {
	const char *text;
	int length;
};

/* The heading of a trace is "CPU: 0 PID: 1 Comm: sh Not tainted RELEASE #BUILD". */
static bool find_version(const char *line, struct word *release, struct word *build)
{
	const char *command = strstr(line, " Comm: ");
	const char *taint = command ? strstr(command, "ainted") : NULL;
	const char *end = taint ? strstr(taint, " #") : NULL;
	if (!end)
		return false;
	const char *start = end;
	while (start[-1] != ' ')
		start--;
	*release = (struct word){start, (int)(end - start)};
	*build = (struct word){end + 1, (int)strcspn(end + 1, BLANKS)};
	return isdigit((unsigned char)*start);
}

static bool has_word(const char *text, struct word word)
{
	while (*text) {
		size_t length = strcspn(text, BLANKS);
		if (length == (size_t)word.length && memcmp(text, word.text, length) == 0)
			return true;
		text += length + strspn(text + length, BLANKS);
	}
	return false;
}

struct dwfind_error *warn_of_other_release(struct image *image, const char *line, bool *has_warned)
{
	struct word release, build;
	if (!find_version(line, &release, &build))
		return NULL;
	bool is_module = image_kind(image) == IMAGE_MODULE;
	const char *own = is_module ? image_module_info(image, "vermagic=") : NULL;
	if (!is_module)
		TRY(kernel_banner(image, &own));
	if (!own || !*own || (has_word(own, release) && (is_module || has_word(own, build))))
		return NULL;
	*has_warned = true;
	context_warn(image_context(image),
		     "the log is from Linux %.*s %.*s, and %s is of another build, so its lines "
		     "may be wrong",
		     release.length, release.text, build.length, build.text, image_path(image));
	return NULL;
}
