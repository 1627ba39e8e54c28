/* What each language's file gives, and what they share. */
#ifndef VALUES_LANGUAGES_LANGUAGES_H
#define VALUES_LANGUAGES_LANGUAGES_H

#include "values/languages/container.h"

/* A record under study. The first failure is kept, and makes every later member void. */
struct study {
	const struct inspector *inspector;
	const struct term_maker *maker;
	struct object record;
	const char *tag;
	struct dwfind_error *error;
};

struct container cxx_container(struct study *study);
struct container go_container(struct study *study);
struct container rust_container(struct study *study);

/* Takes a path such as "a.b". The object is void where a member is lacking. */
struct object study_member(struct study *study, struct object record, const char *path);
/* An unsigned integer or a pointer, with no bits but its own. */
const struct dwfind_term *study_number(const struct study *study, struct object object);
/* The type, with its definition where it was only declared. */
struct type study_complete(struct study *study, struct type type);
/* What `pointer` leads to. It has no kind unless that is a pointer, and `length` an integer. */
struct container study_sequence(struct study *study, struct object pointer, struct object length);
/* The same for bytes. */
struct container study_text(struct study *study, struct object pointer, struct object length);

static inline struct object study_own(struct study *study, const char *path)
{
	return study_member(study, study->record, path);
}

static inline bool object_exists(struct object object)
{
	return object.type.kind != DWFIND_TYPE_VOID;
}

#endif
