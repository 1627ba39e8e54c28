#include "explain/reasons.h"

#include "base/notes.h"

struct dwfind_error *reasons_add(struct reasons *reasons, struct dwfind_reason reason,
				 struct text *text)
{
	reason.count = reason.count > 0 ? reason.count : 1;
	reason.text = text_finish(text, &reasons->arena);
	text_release(text);
	TRY_ALLOC(reason.text);
	TRY(remedies_copy(&reasons->arena, reason.remedies, &reason.remedies));
	return VECTOR_PUSH(&reasons->list, reason);
}

static const char *within_build_directory(const struct function_tree *tree, const char *path)
{
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(tree->unit, &facts);
	if (error || !facts->directory || !starts_with(path, facts->directory))
		return path;
	const char *rest = path + strlen(facts->directory);
	return rest[0] == '/' && rest > path ? rest + 1 : path;
}

void write_place(struct text *text, const struct function_tree *tree,
		 const struct source_file *file, uint32_t line)
{
	if (!file) {
		text_append(text, "an unknown place");
		return;
	}
	text_append(text, tree ? within_build_directory(tree, file->path) : file->path);
	if (line)
		text_printf(text, ":%u", line);
}
