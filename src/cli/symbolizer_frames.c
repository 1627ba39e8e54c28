/* The names and paths that llvm-symbolizer makes of a file's records. */
#include "symbolizer.h"

char *symbolizer_name(const struct symbolizer_options *options, const char *name)
{
	if (!name)
		return NULL;
	char *signature = options->demangles ? dwfind_demangle(name, DWFIND_DEMANGLER_LLVM) : NULL;
	return signature ?: allocated(strdup(name));
}

/* Frees `path`. */
static char *put_in_folder(const char *folder, char *path)
{
	if (!folder || !*folder || *path == '/')
		return path;
	AUTO_FREE char *inner = path;
	return new_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", inner);
}

char *symbolizer_path(const struct dwfind_recorded_place *place, enum path_form form)
{
	if (!place || !place->file)
		return NULL;
	/* LLVM shortens no name that is recorded as an absolute one. */
	bool is_shortened = form == PATHS_BASE_NAME && place->file[0] != '/';
	char *path = allocated(strdup(is_shortened ? basename(place->file) : place->file));
	if (form == PATHS_BASE_NAME || (form == PATHS_RELATIVE && place->is_in_unit_directory))
		return path;
	path = put_in_folder(place->directory, path);
	bool is_whole = form == PATHS_RELATIVE || (place->is_in_unit_directory && place->directory);
	return is_whole ? path : put_in_folder(place->unit_directory, path);
}

/* A symbol, where one is given, overrides the function. `recorded` may be NULL. */
static struct symbolizer_frame frame_of(const struct symbolizer_options *options,
					const struct dwfind_recorded_frame *recorded,
					const struct dwfind_recorded_symbol *symbol)
{
	struct symbolizer_frame frame = {0};
	const char *name = NULL;
	if (recorded) {
		frame = (struct symbolizer_frame){
			.file = symbolizer_path(recorded->place, options->paths),
			.start_file = symbolizer_path(recorded->declaration, options->paths),
			.line = recorded->place->line,
			.column = recorded->place->column,
			.discriminator = recorded->place->discriminator,
			.start_line = recorded->declaration ? recorded->declaration->line : 0,
			.has_start = recorded->has_low_pc,
			.start = recorded->low_pc,
		};
		name = options->names == NAMES_SHORT ? recorded->name : recorded->linkage_name ?: recorded->name;
	}
	if (symbol && options->names == NAMES_LINKAGE) {
		name = symbol->name;
		frame.has_start = true;
		frame.start = symbol->address;
		if (!frame.file && symbol->is_local && symbol->file && *symbol->file)
			frame.file = allocated(strdup(symbol->file));
	}
	if (options->names != NAMES_NONE)
		frame.function = symbolizer_name(options, name);
	return frame;
}

/* With no inline frames, LLVM's own style has the symbol at the innermost line. */
void symbolizer_frames(const struct symbolizer_answer *answer, frame_shower *show, void *data)
{
	const struct symbolizer_options *options = answer->options;
	bool is_whole_chain = options->with_inlines && !answer->request->symbol;
	bool names_symbol =
		!is_whole_chain && (options->style != SYMBOLIZER_GNU || answer->request->symbol);
	const struct dwfind_recorded_frame *recorded = answer->records->frames;
	do {
		bool is_outermost = !recorded || !recorded->next;
		struct symbolizer_frame frame = frame_of(
			options, recorded, is_outermost || names_symbol ? answer->symbol : NULL);
		show(data, &frame, recorded == answer->records->frames);
		free(frame.function);
		free(frame.file);
		free(frame.start_file);
	} while (is_whole_chain && recorded && (recorded = recorded->next));
}
