/* Which files an answer was read from. */
#include "explain/reasons.h"

static struct dwfind_error *add_file(struct reasons *reasons, const char *code, const char *what,
				     const char *path)
{
	AUTO_TEXT struct text text = {0};
	text_printf(&text, "%s: %s", what, path);
	return reasons_add(
		reasons,
		(struct dwfind_reason){.topic = DWFIND_TOPIC_FILE, .code = code, .file = path},
		&text);
}

static struct dwfind_error *add_missing(struct reasons *reasons, const struct dwfind_error *error)
{
	AUTO_TEXT struct text text = {0};
	text_printf(&text, "not read: %s", dwfind_error_message(error));
	return reasons_add(reasons,
			   (struct dwfind_reason){.topic = DWFIND_TOPIC_FILE,
						  .code = "missing",
						  .remedies = dwfind_error_remedies(error)},
			   &text);
}

struct dwfind_error *explain_files(struct image *image, const struct lookup *lookup,
				   struct reasons *reasons)
{
	const char *path = image_path(image);
	const struct debug_file *file = NULL;
	AUTO_ERROR struct dwfind_error *error = image_debug_file(image, DEBUG_FUNCTIONS, &file);
	if (error || strcmp(file->path, path) != 0)
		TRY(add_file(reasons, "target", "code", path));
	if (error)
		return add_missing(reasons, error);

	TRY(add_file(reasons, "debug-file",
		     strcmp(file->path, path) == 0 ? "code and debuginfo" : "debuginfo",
		     file->path));
	if (file->alt_elf)
		TRY(add_file(reasons, "dwz-file", "shared debuginfo (dwz)", file->alt_path));
	const struct dwfind_error *missing = lookup->missing ?: file->alt_error;
	return missing ? add_missing(reasons, missing) : NULL;
}

struct dwfind_error *explain_basis(const struct basis *basis, struct reasons *reasons)
{
	if (!basis->code)
		return NULL;
	AUTO_TEXT struct text what = {0};
	text_printf(&what, "%s, from %s", basis->gives, basis->name);
	return add_file(reasons, basis->code, text_string(&what), basis->path);
}
