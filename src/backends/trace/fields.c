/* Chooses the fields of an event, within the kernel's limits. */
#include "backends/trace/field_layout.h"

#include "backends/tracefs/fetch.h"

#include <stdio.h>
#include <sys/param.h>

#define WITNESS_START "-2000000000("
#define WITNESS_END "):ustring"

/* Why a term is added. */
enum use {
	USE_ADDRESS,
	USE_VALUE,
	USE_FILTER,
};

enum {
	MAX_GAP = 32, /* Copying that much in vain is cheaper than another field. */
	LEAST_TEXT = 16,
	LOCATION_SIZE = sizeof(uint32_t),
	/* What a field takes beside its fetch, whose offset may yet grow. */
	FIELD_LENGTH = sizeof(" f127=:x64[64]") + sizeof("512"),
	WITNESS_LENGTH = sizeof(WITNESS_START WITNESS_END),
};

const struct copy_field *copy_of_memory(const struct fields *fields, struct fetch_place place,
					uint64_t size)
{
	const struct copy_field *best = NULL;
	for (const struct copy_field *copy = fields->copies;
	     copy < fields->copies + fields->copy_count; copy++) {
		uint64_t start = place_distance(copy->place, place);
		if (copy->is_memory && start < copy->size && copy->size - start >= size &&
		    places_share_base(copy->place, place)) {
			best = copy;
			size = copy->size - start + 1;
		}
	}
	return best;
}

const struct copy_field *copy_of_register(const struct fields *fields,
					  const struct dwfind_term *term)
{
	for (size_t i = 0; i < fields->copy_count; i++)
		if (!fields->copies[i].is_memory && terms_equal(fields->copies[i].place.base, term))
			return &fields->copies[i];
	return NULL;
}

bool place_is_safe(const struct fields *fields, struct fetch_place place)
{
	const struct arch *arch = fields->maker.arch;
	int number =
		place.base->kind == DWFIND_TERM_REGISTER ? (int)place.base->number : NO_REGISTER;
	return place.base->kind == DWFIND_TERM_SYMBOL ||
	       (number != NO_REGISTER &&
		(number == arch->stack_pointer || number == arch->program_counter));
}

unsigned witnesses_of(const struct fields *fields, const struct copy_field *copy)
{
	if (!copy->is_memory || !copy->is_shown || place_is_safe(fields, copy->place) ||
	    copy->length + sizeof("512") + WITNESS_LENGTH > TRACEFS_MAX_FETCH)
		return 0;
	return !fields->is_uprobe && copy->size > fields->maker.arch->address_size ? 2 : 1;
}

/* NOLINTBEGIN(misc-no-recursion): terms and views have a bounded depth. */

/* An array may not be marked as the user's. Most kernels tell that by the address. */
static const struct dwfind_term *fetch_of(const struct fields *fields, struct copy_field copy)
{
	copy.place.is_user &= is_number_width(UINT64_C(8) * copy.size);
	return copy.is_memory ? load_at_place(&fields->maker, copy.place) : copy.place.base;
}

/* Of the fetch alone. 0 where tracefs would refuse it with the longest of types. */
static uint16_t fetch_length_of(const struct fields *fields, const struct dwfind_term *term)
{
	AUTO_TEXT struct text fetch = {0};
	if (term_is_missing(term))
		return 0;
	tracefs_write_fetch(fields->maker.arch, term, &fetch);
	const struct fetch_type word = {.format = FORMAT_HEX, .bits = NUMBER_BITS};
	return fetch.bytes.count + sizeof("512:x64[64]") > TRACEFS_MAX_FETCH ||
			       fetch_excess(text_string(&fetch), word)
		       ? 0
		       : (uint16_t)fetch.bytes.count;
}

static bool is_within_limits(const struct fields *fields)
{
	size_t count = 1, size = LOCATION_SIZE, length = sizeof(" f127=$comm:string");
	for (size_t i = 0; i < fields->copy_count; i++) {
		const struct copy_field *copy = &fields->copies[i];
		size_t witnesses = witnesses_of(fields, copy);
		count += 1 + witnesses;
		size += copy->size + LOCATION_SIZE * witnesses;
		length += (1 + witnesses) * (copy->length + FIELD_LENGTH) +
			  witnesses * WITNESS_LENGTH;
	}
	return count < TRACEFS_MAX_ARGUMENTS && size <= TRACEFS_MAX_EVENT_SIZE &&
	       length <= fields->line_room;
}

static void add_copy(struct fields *fields, struct copy_field copy)
{
	copy.length = fetch_length_of(fields, fetch_of(fields, copy));
	(void)snprintf(copy.name, sizeof(copy.name), "f%u", (uint8_t)fields->copy_count);
	fields->copies[fields->copy_count++] = copy;
	if (!copy.length || !is_within_limits(fields)) {
		fields->copy_count--;
		fields->lacks_room = true;
	}
}

/* The widest numbers that make up the size, unless an array of those would be too long. */
static unsigned element_size(uint64_t size)
{
	unsigned width = (unsigned)MIN(size & -size, sizeof(uint64_t));
	while (size > (uint64_t)width * TRACEFS_MAX_ARRAY)
		width *= 2;
	return width;
}

static uint16_t copy_size(uint64_t size)
{
	return (uint16_t)roundup(size, element_size(size));
}

/* Widens a copy to take in more memory, if that lies near. */
static bool grow_copy(struct fields *fields, struct copy_field *copy, struct fetch_place place,
		      uint64_t size, enum use use)
{
	const struct copy_field before = *copy;
	uint64_t start = place_distance(copy->place, place);
	if (!copy->is_memory || !places_share_base(copy->place, place))
		return false;
	if (start <= (uint64_t)copy->size + MAX_GAP) {
		size = MAX(size + start, copy->size);
	} else if (-start <= size + MAX_GAP) {
		size = MAX(size, copy->size - start);
		copy->place = place;
	} else {
		return false;
	}
	if (size <= MAX_COPY && (size == before.size || !copy->is_exact)) {
		copy->size = copy_size(size);
		copy->is_shown |= use != USE_ADDRESS;
		if (is_within_limits(fields))
			return true;
	}
	*copy = before;
	return false;
}

static void add_term(struct fields *fields, const struct dwfind_term *term, enum use use);

/* The address is recorded too, since it may tell of a fault. */
static void add_memory(struct fields *fields, struct fetch_place place, uint64_t size, enum use use)
{
	const struct dwfind_term *base = place.base;
	if (base->kind == DWFIND_TERM_SELECT) {
		add_term(fields, base->operands[0], USE_VALUE);
		for (size_t i = 1; i <= 2; i++)
			add_memory(fields,
				   fetch_place_at(base->operands[i], place.offset, place.is_user),
				   size, USE_VALUE);
		return;
	}
	if (!place_is_safe(fields, place))
		add_term(fields, base, USE_ADDRESS);
	const struct copy_field *known = copy_of_memory(fields, place, size);
	if (known && (use == USE_FILTER ? known->is_exact && known->size == size
					: known->is_shown || use == USE_ADDRESS))
		return;
	for (size_t i = 0; use != USE_FILTER && i < fields->copy_count; i++)
		if (grow_copy(fields, &fields->copies[i], place, size, use))
			return;
	add_copy(fields, (struct copy_field){.place = place,
					     .is_memory = true,
					     .is_exact = use == USE_FILTER,
					     .is_shown = use != USE_ADDRESS,
					     .size = copy_size(size)});
}

static void add_term(struct fields *fields, const struct dwfind_term *term, enum use use)
{
	const struct arch *arch = fields->maker.arch;
	if (!term || !term_is_traceable(arch, term))
		return;
	if (term->kind == DWFIND_TERM_LOAD && term->bits >= 8 && term->bits <= NUMBER_BITS)
		add_memory(fields, fetch_place_at(term->operands[0], 0, term->is_user),
			   term->bits / 8, use);
	else if (term_is_in_register(term) && !copy_of_register(fields, term))
		add_copy(fields,
			 (struct copy_field){.place.base = term, .size = arch->address_size});
	for (size_t i = 0; term_is_operator(term) && i < COUNT_OF(term->operands); i++)
		add_term(fields, term->operands[i], use);
}

static void add_own_terms(struct fields *fields, const struct view *view, uint64_t text_limit)
{
	const struct dwfind_term *term = view->term;
	add_term(fields, view->length, USE_VALUE);
	add_term(fields, view->high, USE_VALUE);
	if (view->kind != VIEW_TEXT)
		add_term(fields, term, USE_VALUE);
	else if (term->kind == DWFIND_TERM_COMMAND)
		fields->shows_command = true;
	else if (term->kind == DWFIND_TERM_LOAD && term_is_traceable(fields->maker.arch, term))
		add_memory(fields, fetch_place_at(term->operands[0], 0, term->is_user),
			   MIN(view->size, text_limit), USE_VALUE);
}

/* Adds the parts that lie `depth` below the view. False where it has none so deep. */
static bool add_parts(struct fields *fields, const struct view *view, unsigned depth,
		      uint64_t text_limit)
{
	bool has_some = depth == 0;
	if (has_some)
		add_own_terms(fields, view, text_limit);
	for (const struct view *part = view->parts; depth && part; part = part->next)
		has_some |= add_parts(fields, part, depth - 1, text_limit);
	return has_some;
}

/* NOLINTEND(misc-no-recursion) */

/* Level by level, so that no big value takes the room of the small ones after it. */
static void add_views(struct fields *fields, uint64_t text_limit)
{
	bool has_some = true;
	for (unsigned depth = 0; has_some; depth++) {
		has_some = false;
		for (const struct queued_view *each = fields->views; each; each = each->next)
			has_some |= add_parts(fields, each->view, depth, text_limit);
	}
}

static void lay_out(struct fields *fields)
{
	const struct fields before = *fields;
	for (uint64_t text_limit = VIEW_MAX_TEXT;; text_limit /= 2) {
		add_views(fields, text_limit);
		if (!fields->lacks_room || text_limit <= LEAST_TEXT)
			break;
		*fields = before;
	}
	fields->views = NULL;
	fields->witnesses_at = fields->witness_count = 0;
	for (size_t i = 0; i < fields->copy_count; i++) {
		struct copy_field *copy = &fields->copies[i];
		copy->at = (uint16_t)fields->witnesses_at;
		copy->witness = (uint8_t)fields->witness_count;
		fields->witnesses_at += copy->size;
		fields->witness_count += witnesses_of(fields, copy);
	}
}

static void write_fetch(const struct fields *fields, const struct dwfind_term *term,
			struct text *line)
{
	line->failed |= term_is_missing(term);
	if (!line->failed)
		tracefs_write_fetch(fields->maker.arch, term, line);
}

static void write_copy(const struct fields *fields, const struct copy_field *copy,
		       struct text *line)
{
	unsigned width = element_size(copy->size), count = copy->size / width;
	text_printf(line, " %s=", copy->name);
	write_fetch(fields, fetch_of(fields, *copy), line);
	text_append(line, ":");
	fetch_type_write((struct fetch_type){FORMAT_HEX, (uint8_t)(8 * width),
					     .count = count > 1 ? (uint8_t)count : 0},
			 line);
}

static void write_witnesses(const struct fields *fields, const struct copy_field *copy,
			    struct text *line)
{
	struct fetch_place word = copy->place;
	for (unsigned i = 0; i < witnesses_of(fields, copy); i++) {
		text_printf(line, " w%u=" WITNESS_START, copy->witness + i);
		write_fetch(fields, load_at_place(&fields->maker, word), line);
		text_append(line, WITNESS_END);
		word.offset += copy->size - fields->maker.arch->address_size;
	}
}

bool fields_write(struct fields *fields, struct text *line)
{
	lay_out(fields);
	for (size_t i = 0; i < fields->copy_count; i++)
		write_copy(fields, &fields->copies[i], line);
	for (size_t i = 0; i < fields->copy_count; i++)
		write_witnesses(fields, &fields->copies[i], line);
	if (fields->witness_count || fields->shows_command)
		text_printf(line, " f%zu=$comm:string", fields->copy_count);
	return !fields->lacks_room;
}

struct dwfind_error *fields_create(struct value_source *source, const struct site *site,
				   size_t line_room, struct fields **fields)
{
	struct image *image = source->set->image;
	TRY_ALLOC(*fields = ARENA_NEW(source->arena, struct fields, 1));
	**fields = (struct fields){.maker = source->maker,
				   .image = image,
				   .address = site->address,
				   .is_uprobe = image_kind(image) == IMAGE_PROGRAM,
				   .line_room = line_room};
	return NULL;
}

struct dwfind_error *fields_add_term(struct fields *fields, const struct dwfind_term *reached)
{
	add_term(fields, reached, USE_FILTER);
	return NULL;
}

struct dwfind_error *fields_add_view(struct fields *fields, const struct view *view)
{
	struct queued_view **link = &fields->views;
	if (!view)
		return NULL;
	while (*link)
		link = &(*link)->next;
	TRY_ALLOC(*link = ARENA_NEW(fields->maker.arena, struct queued_view, 1));
	(*link)->view = view;
	return NULL;
}

const char *fields_name_of(const struct fields *fields, const struct dwfind_term *leaf)
{
	if (leaf->kind != DWFIND_TERM_LOAD) {
		const struct copy_field *copy = copy_of_register(fields, leaf);
		return copy ? copy->name : NULL;
	}
	struct fetch_place place = fetch_place_at(leaf->operands[0], 0, leaf->is_user);
	for (size_t i = 0; i < fields->copy_count; i++) {
		const struct copy_field *copy = &fields->copies[i];
		if (copy->is_exact && UINT64_C(8) * copy->size == leaf->bits &&
		    is_number_width(leaf->bits) && place_distance(copy->place, place) == 0 &&
		    places_share_base(copy->place, place))
			return copy->name;
	}
	return NULL;
}
