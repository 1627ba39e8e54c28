#include "address/logs/report_files.h"

#include "base/text.h"
#include "target/by_build_id.h"
#include "target/files.h"

/* It has an image, or else an error. */
struct report_file {
	const char *path;
	struct bytes build_id;
	struct image *image;
	struct dwfind_error *error;
	struct image *own_image; /* What was opened for it, if anything. */
	struct dwfind_target *own_target;
};

struct dwfind_error *report_files_add(struct report_files *files, const char *name)
{
	TRY(VECTOR_RESERVE(&files->named, 1));
	TRY(dwfind_target_open(files->context, name, &files->named.items[files->named.count]));
	files->named.count++;
	return NULL;
}

/* The kernel names a library by its own file, and the loader by a link to that. */
static bool has_name(const struct image *image, const char *path)
{
	const char *name = path_last_component(path);
	return strcmp(path_last_component(image_path(image)), name) == 0 ||
	       strcmp(path_last_component(image_probe_path(image)), name) == 0;
}

static bool stands_for(const struct image *image, const struct report_file *file)
{
	return file->build_id.size > 0 ? bytes_equal(file->build_id, image_build_id(image))
				       : has_name(image, file->path);
}

static struct image *known_image(const struct report_files *files, const struct report_file *file)
{
	VECTOR_FOREACH(target, &files->named)
		if (stands_for(target_image(*target, 0), file))
			return target_image(*target, 0);
	/* Two paths may end alike and be different files. */
	bool may_be_earlier = file->build_id.size > 0 || !strchr(file->path, '/');
	VECTOR_FOREACH(earlier, &files->sought)
		if (may_be_earlier && (*earlier)->image && stands_for((*earlier)->image, file))
			return (*earlier)->image;
	return NULL;
}

static struct dwfind_error *open_by_path(struct dwfind_context *context, struct report_file *file)
{
	if (strchr(file->path, '/')) {
		TRY(image_open_recorded(context, file->path, file->build_id, &file->own_image));
		file->image = file->own_image;
		return NULL;
	}
	TRY(dwfind_target_open(context, file->path, &file->own_target));
	struct image *image = target_image(file->own_target, 0);
	if (file->build_id.size > 0 && !stands_for(image, file))
		return error_new(DWFIND_ERROR_MISSING_FILE, "%s is from another build",
				 image_path(image));
	file->image = image;
	return NULL;
}

static struct dwfind_error *open_file(struct report_files *files, struct report_file *file)
{
	if ((file->image = known_image(files, file)))
		return NULL;
	AUTO_ERROR struct dwfind_error *error = open_by_path(files->context, file);
	TRY(take_if_fatal(&error));
	if (error && file->build_id.size > 0) {
		AUTO_ERROR struct dwfind_error *no_debug_file =
			image_open_build_id(files->context, file->build_id, &file->own_image);
		TRY(take_if_fatal(&no_debug_file));
		file->image = file->own_image;
	}
	if (file->image)
		return NULL;
	VECTOR_FOREACH(target, &files->named)
		if (has_name(target_image(*target, 0), file->path))
			return error_new(DWFIND_ERROR_MISSING_FILE,
					 "%s is from another build than the report's %s",
					 image_path(target_image(*target, 0)), file->path);
	return error_suggest(TAKE(error), REMEDY(NAME_PROGRAM, NULL));
}

static struct dwfind_error *file_at(struct report_files *files, struct report_span path,
				    struct report_span build_id, const struct report_file **found)
{
	AUTO_TEXT struct text key = {0};
	size_t id_length = build_id.start ? (size_t)(build_id.end - build_id.start) : 0;
	text_append_bytes(&key, build_id.start ?: "", id_length);
	text_append(&key, " ");
	text_append_bytes(&key, path.start, (size_t)(path.end - path.start));
	TRY_ALLOC(!key.failed);
	if ((*found = map_get_string(&files->by_key, text_string(&key))))
		return NULL;

	struct report_file *file = ARENA_NEW(&files->arena, struct report_file, 1);
	const char *kept = text_finish(&key, &files->arena);
	const char *hex = arena_strndup(&files->arena, text_string(&key), id_length);
	TRY_ALLOC(file && kept && hex);
	TRY(VECTOR_PUSH(&files->sought, file));
	file->path = kept + id_length + strlen(" ");
	if (*hex)
		file->error = build_id_parse(hex, &files->arena, &file->build_id);
	file->error = file->error ?: open_file(files, file);
	*found = file;
	return map_put_string(&files->by_key, kept, file);
}

struct dwfind_error *report_files_find(struct report_files *files, const struct report_frame *frame,
				       struct image **image)
{
	const struct report_file *file = NULL;
	if (frame->longer_file.start)
		TRY(file_at(files, frame->longer_file, frame->build_id, &file));
	if (!file || !file->image)
		TRY(file_at(files, frame->file, frame->build_id, &file));
	*image = file->image;
	return file->error ? error_copy(file->error) : NULL;
}

void report_files_release(struct report_files *files)
{
	VECTOR_FOREACH(target, &files->named)
		dwfind_target_close(*target);
	VECTOR_FOREACH(file, &files->sought) {
		dwfind_error_free((*file)->error);
		image_close((*file)->own_image);
		dwfind_target_close((*file)->own_target);
	}
	vector_release(&files->named);
	vector_release(&files->sought);
	map_release(&files->by_key);
	arena_release(&files->arena);
}
