#include "find/scan.h"

#include "base/parallel.h"
#include "dwarf/go/go_units.h"
#include "dwarf/unit_facts.h"
#include "find/sieve.h"

#include <dwarf.h>
#include <stdatomic.h>

enum {
	CHUNK_SIZE = 2 << 20,
	STEM_GROUP = SIEVE_GROUPS - 1, /* The other groups hold offsets. */
};

/* What may follow a stem: the end of the name, or the arguments of a C++, Rust or Go generic. */
static const char stem_endings[] = {'\0', '<', '['};

typedef VECTOR(uint32_t) offset_list;

/* What a pass looks for: 4-byte offsets, which are also the low half of 8-byte ones, or a stem. */
struct wanted {
	struct sieve sieve;
	offset_list offsets; /* Sorted. */
	const char *stem;
	size_t stem_length;
	size_t lead; /* The bytes of the stem that come before its needle. */
	bool big_endian;
};

static void wanted_release(struct wanted *wanted)
{
	vector_release(&wanted->offsets);
}

/* The needle is the stem's end, which is rarer than its start. */
static void want_stem(struct wanted *wanted, const char *stem)
{
	wanted->stem = stem;
	wanted->stem_length = strlen(stem);
	size_t kept = wanted->stem_length < NEEDLE_SIZE ? wanted->stem_length : NEEDLE_SIZE - 1;
	wanted->lead = wanted->stem_length - kept;
	char needle[NEEDLE_SIZE];
	memcpy(needle, stem + wanted->lead, kept);
	for (size_t i = 0; i < sizeof(stem_endings); i++) {
		needle[kept] = stem_endings[i];
		sieve_add(&wanted->sieve, STEM_GROUP, needle, kept + 1);
	}
}

static void want_offsets(struct wanted *wanted)
{
	VECTOR_SORT(&wanted->offsets, compare_uint32);
	VECTOR_UNIQUE(&wanted->offsets, compare_uint32);
	for (size_t i = 0; i < wanted->offsets.count; i++) {
		uint32_t offset = wanted->offsets.items[i];
		uint32_t needle = wanted->big_endian ? htobe32(offset) : htole32(offset);
		/* Neighbours share their high bytes, which keeps a group narrow. */
		sieve_add(&wanted->sieve, (unsigned)(i * STEM_GROUP / wanted->offsets.count),
			  &needle, sizeof(needle));
	}
}

static bool is_stem_at(const struct wanted *wanted, struct bytes section, size_t place)
{
	if (!wanted->stem || place < wanted->lead ||
	    section.size - (place - wanted->lead) <= wanted->stem_length)
		return false;
	const uint8_t *start = section.data + place - wanted->lead;
	return memcmp(start, wanted->stem, wanted->stem_length) == 0 &&
	       memchr(stem_endings, start[wanted->stem_length], sizeof(stem_endings));
}

static bool is_offset_at(const struct wanted *wanted, struct bytes section, size_t place)
{
	struct cursor cursor = cursor_over(section, wanted->big_endian);
	cursor_take(&cursor, place);
	uint32_t value = cursor_u32(&cursor);
	const uint32_t *offsets = wanted->offsets.items;
	size_t index = PARTITION_POINT(i, wanted->offsets.count, offsets[i] < value);
	return !cursor.failed && index < wanted->offsets.count && offsets[index] == value;
}

struct pass {
	const struct wanted *wanted;
	struct bytes section;
	/* Takes a hit, and gives the place from which to go on. */
	struct dwfind_error *(*on_hit)(struct pass *pass, size_t *place);
	struct debuginfo *info;
	bool in_alt;
	atomic_bool *chosen; /* By unit index. */
	pthread_mutex_t lock;
	offset_list *places;
};

static struct dwfind_error *scan_chunk(void *data, size_t index)
{
	struct pass *pass = data;
	const uint8_t *start = pass->section.data;
	size_t place = index * CHUNK_SIZE;
	size_t stop =
		pass->section.size - place > CHUNK_SIZE ? place + CHUNK_SIZE : pass->section.size;
	while (place < stop) {
		place = (size_t)(sieve_next(&pass->wanted->sieve, start + place, start + stop,
					    start + pass->section.size) -
				 start);
		if (place < stop && (is_offset_at(pass->wanted, pass->section, place) ||
				     is_stem_at(pass->wanted, pass->section, place)))
			TRY(pass->on_hit(pass, &place));
		else
			place++;
	}
	return NULL;
}

static struct dwfind_error *run_pass(struct pass *pass)
{
	return parallel_for(image_context(debuginfo_image(pass->info))->jobs,
			    (pass->section.size + CHUNK_SIZE - 1) / CHUNK_SIZE, scan_chunk, pass);
}

static struct dwfind_error *keep_place(struct pass *pass, size_t *place)
{
	HOLD_LOCK(&pass->lock);
	return VECTOR_PUSH(pass->places, (uint32_t)((*place)++ - pass->wanted->lead));
}

static struct dwfind_error *find_places(struct debuginfo *info, const struct wanted *wanted,
					struct bytes section, offset_list *places)
{
	struct pass pass = {
		wanted,		 section, keep_place, info, .lock = PTHREAD_MUTEX_INITIALIZER,
		.places = places};
	return run_pass(&pass);
}

static struct dwfind_error *choose_unit(struct pass *pass, size_t *place)
{
	const struct unit *unit = debuginfo_unit_at(pass->info, *place, pass->in_alt);
	if (unit)
		atomic_store(&pass->chosen[unit->index], true);
	*place = unit ? unit->offset + unit->bytes.size : pass->section.size;
	return NULL;
}

static struct dwfind_error *choose_by_dies(struct debuginfo *info, const struct wanted *wanted,
					   atomic_bool *chosen)
{
	for (int in_alt = 0; in_alt < 2; in_alt++) {
		struct pass pass = {wanted,	 debuginfo_sections(info, in_alt)->info,
				    choose_unit, info,
				    in_alt,	 .chosen = chosen};
		TRY(run_pass(&pass));
	}
	return NULL;
}

/* Units with DW_FORM_strx name strings through a table of their own, and split ones elsewhere. */
struct indirect_choice {
	struct debuginfo *info;
	offset_list places; /* In .debug_str_offsets, sorted. */
	atomic_bool *chosen;
};

static bool table_holds_place(const struct unit *unit, uint64_t base, const offset_list *places)
{
	/* The table's length, its version and 2 bytes of padding come just before the base. */
	const uint64_t header_rest = 4;
	struct cursor header = cursor_over(debuginfo_sections(unit->info, false)->string_offsets,
					   image_is_big_endian(debuginfo_image(unit->info)));
	cursor_take(&header, base - header_rest - unit->offset_size);
	uint64_t length = cursor_uint(&header, unit->offset_size);
	size_t first = PARTITION_POINT(i, places->count, places->items[i] < base);
	return first < places->count &&
	       (header.failed || places->items[first] - base < length - header_rest);
}

static struct dwfind_error *choose_if_indirect(void *data, size_t index)
{
	struct indirect_choice *choice = data;
	const struct unit *unit = &debuginfo_units(choice->info).items[index];
	const struct unit_facts *facts;
	AUTO_ERROR struct dwfind_error *error = unit_facts(unit, &facts);
	if (error || facts->dwo_name ||
	    (facts->string_offsets_base > 0 &&
	     table_holds_place(unit, facts->string_offsets_base, &choice->places)))
		atomic_store(&choice->chosen[index], true);
	return NULL;
}

static struct dwfind_error *choose_indirect(struct debuginfo *info, const struct wanted *strings,
					    atomic_bool *chosen)
{
	const struct dwarf_sections *sections = debuginfo_sections(info, false);
	if (sections->string_offsets.size == 0 && sections->addresses.size == 0)
		return NULL;
	struct indirect_choice choice = {.info = info, .chosen = chosen};
	struct dwfind_error *error =
		find_places(info, strings, sections->string_offsets, &choice.places);
	VECTOR_SORT(&choice.places, compare_uint32);
	if (!error)
		error = parallel_for(image_context(debuginfo_image(info))->jobs,
				     debuginfo_units(info).count, choose_if_indirect, &choice);
	vector_release(&choice.places);
	return error;
}

static struct dwfind_error *list_chosen(const struct debuginfo *info, atomic_bool *chosen,
					unit_list *units)
{
	struct unit_span all = debuginfo_units(info);
	/* An unreadable unit is listed so that its loss is reported. */
	VECTOR_FOREACH(unit, &all)
		if (atomic_load(&chosen[unit->index]) || unit->is_unreadable)
			TRY(VECTOR_PUSH(units, unit));
	return NULL;
}

struct go_search {
	struct unit_span units;
	const char *stem;
	atomic_bool *chosen;
};

static struct dwfind_error *choose_go_unit(void *data, size_t index)
{
	const struct go_search *search = data;
	atomic_store(&search->chosen[index],
		     go_unit_mentions(search->units.items[index].go, search->stem));
	return NULL;
}

static struct dwfind_error *choose_by_stem(struct debuginfo *info, const char *stem,
					   atomic_bool *chosen)
{
	struct go_search search = {debuginfo_units(info), stem, chosen};
	if (debuginfo_lack_of_dwarf(info))
		return parallel_for(image_context(debuginfo_image(info))->jobs, search.units.count,
				    choose_go_unit, &search);
	struct wanted in_strings = {0};
	want_stem(&in_strings, stem);
	CLEANUP(wanted_release)
	struct wanted in_dies = {.big_endian = image_is_big_endian(debuginfo_image(info))};
	/* Linkers merge a string into the tail of a longer one, so any occurrence may be meant. */
	for (int in_alt = 0; in_alt < 2; in_alt++)
		TRY(find_places(info, &in_strings, debuginfo_sections(info, in_alt)->strings,
				&in_dies.offsets));
	want_offsets(&in_dies);
	TRY(choose_indirect(info, &in_dies, chosen));
	want_stem(&in_dies, stem);
	return choose_by_dies(info, &in_dies, chosen);
}

/* A function's entries, exits and lines are often asked for in a row, so the last scan is kept. */
struct scan {
	const struct debuginfo *info;
	char *stem;
	atomic_bool chosen[];
};

static void scan_free(struct scan **scan)
{
	if (*scan)
		free((*scan)->stem);
	free(*scan);
}

static struct dwfind_error *create_scan_slot(struct image *image, void **slot)
{
	(void)image;
	TRY_ALLOC(*slot = calloc(1, sizeof(struct scan * _Atomic)));
	return NULL;
}

static void destroy_scan_slot(void *slot)
{
	scan_free(&(struct scan *){*(struct scan * _Atomic *)slot});
	free(slot);
}

struct dwfind_error *units_mentioning(struct debuginfo *info, const char *stem, unit_list *units)
{
	static const struct image_extra last_scan = {create_scan_slot, destroy_scan_slot};
	void *extra;
	TRY(image_extra(debuginfo_image(info), &last_scan, &extra));
	struct scan *_Atomic *slot = extra;
	CLEANUP(scan_free) struct scan *scan = atomic_exchange(slot, NULL);
	if (!scan || scan->info != info || strcmp(scan->stem, stem) != 0) {
		scan_free(&scan);
		size_t size =
			sizeof(*scan) + (debuginfo_units(info).count + 1) * sizeof(*scan->chosen);
		TRY_ALLOC(scan = calloc(1, size));
		scan->info = info;
		TRY_ALLOC(scan->stem = strdup(stem));
		TRY(choose_by_stem(info, stem, scan->chosen));
	}
	TRY(list_chosen(info, scan->chosen, units));
	scan = atomic_exchange(slot, scan);
	return NULL;
}

static bool abbrevs_cross_units(struct bytes abbrevs)
{
	static const uint8_t links[] = {DW_AT_abstract_origin, DW_AT_specification};
	/* Each by the first byte of its LEB128 form. */
	static const uint8_t far_forms[] = {DW_FORM_ref_addr, DW_FORM_indirect, DW_FORM_ref_sup4,
					    DW_FORM_ref_sup8, (DW_FORM_GNU_ref_alt & 0x7f) | 0x80};
	struct sieve sieve = {0};
	for (unsigned link = 0; link < COUNT_OF(links); link++)
		for (unsigned form = 0; form < COUNT_OF(far_forms); form++)
			sieve_add(&sieve, form, (uint8_t[]){links[link], far_forms[form]}, 2);

	/* A code, a tag and a flag come before any attribute. */
	const size_t first_attribute = 3;
	if (abbrevs.size <= first_attribute)
		return false;
	const uint8_t *end = abbrevs.data + abbrevs.size;
	for (const uint8_t *at = abbrevs.data + first_attribute;
	     (at = sieve_next(&sieve, at, end, end)) < end; at++) {
		bool is_code = at[-1] == 0 && at[-2] == 0;
		bool is_constant =
			at[-1] == DW_FORM_implicit_const && at[-2] != DW_FORM_implicit_const;
		bool has_link = memchr(links, at[0], sizeof(links)) != NULL;
		if (has_link && !is_code && !is_constant)
			return true;
	}
	return false;
}

bool links_cross_units(const struct debuginfo *info)
{
	return abbrevs_cross_units(debuginfo_sections(info, false)->abbrevs) ||
	       abbrevs_cross_units(debuginfo_sections(info, true)->abbrevs);
}

struct dwfind_error *units_referring_to(struct debuginfo *info, const die_id_list *dies,
					unit_list *units)
{
	CLEANUP(wanted_release)
	struct wanted wanted = {.big_endian = image_is_big_endian(debuginfo_image(info))};
	VECTOR_FOREACH(die, dies)
		TRY(VECTOR_PUSH(&wanted.offsets, (uint32_t)(debuginfo_unit_of(info, *die)->offset +
							    die_offset_in_unit(*die))));
	want_offsets(&wanted);
	AUTO_FREE atomic_bool *chosen = calloc(debuginfo_units(info).count + 1, sizeof(*chosen));
	TRY_ALLOC(chosen);
	TRY(choose_by_dies(info, &wanted, chosen));
	return list_chosen(info, chosen, units);
}
