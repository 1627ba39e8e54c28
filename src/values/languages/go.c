/* Go's strings and slices. A type made from one has its own name, but the same members. */
#include "values/languages/languages.h"

static size_t count_members(const struct type *record)
{
	size_t count = 0;
	for (struct member member = {0}; type_next_member(record, &member);)
		count++;
	return count;
}

struct container go_container(struct study *study)
{
	struct object length = study_own(study, "len");
	size_t members = object_exists(length) ? count_members(&study->record.type) : 0;
	if (members == 2)
		return study_text(study, study_own(study, "str"), length);
	if (members == 3 && object_exists(study_own(study, "cap")))
		return study_sequence(study, study_own(study, "array"), length);
	return (struct container){.kind = CONTAINER_NONE};
}
