#include "stack/jit_map.h"

#include "base/text.h"

#define BLANKS " \t"

static bool take_number(char **text, uint64_t *number)
{
	char *start = *text + strspn(*text, BLANKS);
	*number = strtoull(start, text, 16);
	return isxdigit((unsigned char)*start) && isblank((unsigned char)**text);
}

static bool parse_line(char *line, struct range *range, const char **name)
{
	uint64_t size;
	if (!take_number(&line, &range->low) || !take_number(&line, &size))
		return false;
	*name = line + strspn(line, BLANKS);
	return **name && !__builtin_add_overflow(range->low, size, &range->high);
}

struct dwfind_error *jit_map_parse(char *text, struct jit_map *map, size_t *bad_lines)
{
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	*bad_lines = 0;
	for (char *line; (line = strsep(&text, "\n"));) {
		struct range range;
		const char *name;
		if (ends_with(line, "\r"))
			line[strlen(line) - 1] = '\0';
		if (parse_line(line, &range, &name)) {
			TRY(range_index_add(&map->ranges, range, map->names.count));
			TRY(VECTOR_PUSH(&map->names, name));
		} else if (*line && (text || !map->names.count)) {
			/* The last line may be half written, and is no fault. */
			++*bad_lines;
		}
	}
	return range_index_finish(&map->ranges);
}

struct dwfind_error *jit_map_of_one(const char *name, struct range range, struct jit_map *map)
{
	TRY(VECTOR_PUSH(&map->names, name));
	return range_index_add(&map->ranges, range, 0);
}

void jit_map_release(struct jit_map *map)
{
	vector_release(&map->ranges);
	vector_release(&map->names);
}

bool jit_map_find(const struct jit_map *map, uint64_t address, struct jit_symbol *symbol)
{
	const struct indexed_range *last = NULL;
	FOREACH_RANGE_HOLDING(range, &map->ranges, address)
		if (!last || range->item > last->item)
			last = range;
	if (!last)
		return false;
	*symbol = (struct jit_symbol){map->names.items[last->item], last->low, NULL};
	FOREACH_RANGE_HOLDING(range, &map->ranges, address)
		if (strcmp(map->names.items[range->item], symbol->name) != 0)
			symbol->earlier_name = map->names.items[range->item];
	return true;
}
