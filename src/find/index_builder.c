#include "find/index_builder.h"

#include "base/nearest.h"
#include "base/parallel.h"
#include "base/symbol_spelling.h"
#include "base/text.h"
#include "dwarf/losses.h"
#include "find/index_store.h"
#include "functions/bodies.h"

#include <dwarf.h>

enum {
	RECENT_KEYS = 1 << 13,
	RECENT_NAMES = 1 << 16,
	NAME_FLAG_SETS = 4,
};

struct posting {
	uint32_t bucket;
	uint32_t entry;
};

struct listed_name {
	uint64_t hash; /* Of the name, plus its flags. */
	const char *name;
	enum name_flags flags;
};

/* What one worker has gathered. Its tables drop most repeats, and the rest do no harm. */
struct share {
	uint32_t unit;
	uint32_t unit_bits;
	bool has_flaw;
	bool links_cross_units;
	bool has_clang_unit;
	VECTOR(struct posting) postings;
	VECTOR(struct listed_name) names;
	struct posting recent_postings[RECENT_KEYS];
	uint64_t recent_names[RECENT_NAMES]; /* The address of each, and its flags. */
};

struct index_builder {
	struct debuginfo *info;
	uint32_t unit_bits;
	struct share *shares[MAX_WORKERS];
	bool is_added[]; /* By unit index. */
};

static struct dwfind_error *add_key(struct share *share, uint64_t key)
{
	/* The top bit tells a posting from an empty place. */
	struct posting posting = {(uint32_t)key_bucket(key) | INDEX_BUCKETS,
				  index_entry(share->unit_bits, key, share->unit)};
	struct posting *recent = &share->recent_postings[key % RECENT_KEYS];
	if (recent->bucket == posting.bucket && recent->entry == posting.entry)
		return NULL;
	*recent = posting;
	return VECTOR_PUSH(&share->postings, posting);
}

static struct dwfind_error *list_name(struct share *share, const char *name, enum name_flags flags)
{
	uint64_t mark = (uint64_t)(uintptr_t)name * NAME_FLAG_SETS + flags;
	uint64_t *recent = &share->recent_names[(uintptr_t)name % RECENT_NAMES];
	if (flags == 0 || *recent == mark)
		return NULL;
	*recent = mark;
	if (!(flags & NAME_IS_PLAIN) && strnlen(name, LONGEST_NEAR_NAME + 1) > LONGEST_NEAR_NAME)
		return NULL;
	return VECTOR_PUSH(&share->names,
			   (struct listed_name){hash_string(name) + flags, name, flags});
}

static struct dwfind_error *add_function(struct share *share, const struct function_tree *tree,
					 const struct function_die *die, bool *is_plain)
{
	bool is_go = tree->language == DW_LANG_Go;
	enum name_flags plain = language_is_c(tree->language) ? NAME_IS_PLAIN : 0;
	if (die->name) {
		bool is_offered =
			die->is_abstract || die->range_count > 0 || die->scope != NO_INDEX;
		TRY(add_key(share, key_of_name(die->name, is_go)));
		TRY(list_name(share, die->name, plain | (is_offered ? NAME_IS_OFFERED : 0)));
		*is_plain = *is_plain && !strchr(die->name, '<');
	}
	/* A mangled name is left to the scan: nearly every function has one of its own. */
	if (die->linkage_name && is_mangled(die->linkage_name)) {
		*is_plain = false;
	} else if (die->linkage_name) {
		TRY(add_key(share, key_of_name(die->linkage_name, is_go)));
		TRY(list_name(share, die->linkage_name, plain));
	}
	if (die->link == NO_DIE || debuginfo_unit_of(tree->unit->info, die->link) == tree->unit)
		return NULL;
	share->links_cross_units = true;
	return add_key(share, key_of_die(die->link));
}

static struct dwfind_error *add_functions(struct share *share, const struct function_tree *tree,
					  const function_die_list *dies, bool *is_plain)
{
	for (size_t i = 0; i < dies->count; i++) {
		function_prefetch_names(dies, i);
		TRY(add_function(share, tree, &dies->items[i], is_plain));
	}
	return NULL;
}

static struct dwfind_error *add_tree(struct share *share, const struct function_tree *tree)
{
	bool has_bodies = tree_may_have_bodies(tree);
	bool is_plain = language_is_c(tree->language) && !has_bodies;
	AUTO_VECTOR function_die_list idle = {0};
	TRY(function_tree_read_idle(tree, &idle));
	TRY(add_functions(share, tree, &tree->functions, &is_plain));
	TRY(add_functions(share, tree, &idle, &is_plain));
	/* Of an async function, only the scope around its body may be left. */
	VECTOR_FOREACH(scope, &tree->scopes)
		if (has_bodies && scope->name)
			TRY(add_key(share, key_of_name(scope->name, false)));
	return is_plain || tree->functions.count + idle.count == 0
		       ? NULL
		       : add_key(share, KEY_OF_OTHER_UNITS);
}

static struct dwfind_error *own_share(struct index_builder *builder, struct share **share)
{
	struct share **place = &builder->shares[parallel_worker()];
	if (!*place)
		TRY_ALLOC(*place = calloc(1, sizeof(**place)));
	*share = *place;
	return NULL;
}

struct dwfind_error *index_builder_add(struct index_builder *builder,
				       const struct function_tree *tree)
{
	if (!builder)
		return NULL;
	struct share *share;
	const struct unit_facts *facts;
	TRY(own_share(builder, &share));
	AUTO_ERROR struct dwfind_error *error = unit_facts(tree->unit, &facts);
	builder->is_added[tree->unit->index] = true;
	share->unit = tree->unit->index;
	share->unit_bits = builder->unit_bits;
	share->has_flaw |= error || facts->dwo_name || tree->is_damaged;
	/* rustc calls itself "clang LLVM", and a kernel built by GCC has some units of Rust. */
	share->has_clang_unit |=
		tree->producer && strstr(tree->producer, "clang") && tree->language != DW_LANG_Rust;
	return add_tree(share, tree);
}

static struct dwfind_error *add_if_missing(void *data, size_t index)
{
	struct index_builder *builder = data;
	if (builder->is_added[index])
		return NULL;
	CLEANUP(function_tree_release) struct function_tree tree;
	AUTO_ERROR struct dwfind_error *error =
		function_tree_read(&debuginfo_units(builder->info).items[index], &tree);
	if (!error)
		return index_builder_add(builder, &tree);
	struct share *share;
	TRY(own_share(builder, &share));
	share->has_flaw = true;
	return take_if_fatal(&error);
}

/* Visits the shares that were used. */
#define FOREACH_SHARE(share, builder)                                                              \
	for (struct share *const *at_ = (builder)->shares, *share;                                 \
	     at_ < (builder)->shares + MAX_WORKERS; at_++)                                         \
		if ((share = *at_))

static struct dwfind_error *make_table(const struct index_builder *builder, struct bytes *bytes)
{
	AUTO_ERROR struct dwfind_error *lack =
		unit_losses_summary(&(struct unit_losses){0}, builder->info);
	size_t count = 0;
	FOREACH_SHARE(share, builder)
		count += share->postings.count;
	struct index_table *table;
	size_t size = sizeof(*table) + count * sizeof(*table->entries);
	TRY_ALLOC(table = count <= UINT32_MAX ? calloc(1, size) : NULL);
	table->unit_bits = builder->unit_bits;
	table->chooses_units = !lack;
	uint32_t *starts = table->bucket_starts;
	FOREACH_SHARE(share, builder) {
		table->chooses_units &= !share->has_flaw;
		table->links_cross_units |= share->links_cross_units;
		table->has_clang_unit |= share->has_clang_unit;
		VECTOR_FOREACH(posting, &share->postings)
			starts[posting->bucket % INDEX_BUCKETS]++;
	}
	/* Each bucket is filled from its end, which leaves its start behind. */
	for (size_t i = 1; i <= INDEX_BUCKETS; i++)
		starts[i] += starts[i - 1];
	FOREACH_SHARE(share, builder)
		VECTOR_FOREACH(posting, &share->postings)
			table->entries[--starts[posting->bucket % INDEX_BUCKETS]] = posting->entry;
	*bytes = (struct bytes){(const uint8_t *)table, size};
	return NULL;
}

static bool is_same_name(const struct listed_name *a, const struct listed_name *b)
{
	return a->hash == b->hash && a->flags == b->flags &&
	       (a->name == b->name || strcmp(a->name, b->name) == 0);
}

static struct dwfind_error *make_names(const struct index_builder *builder, struct bytes *bytes)
{
	AUTO_MAP struct map seen = {0};
	AUTO_TEXT struct text text = {0};
	FOREACH_SHARE(share, builder) {
		VECTOR_FOREACH(name, &share->names) {
			const struct listed_name *earlier = map_get(&seen, name->hash);
			if (earlier && is_same_name(earlier, name))
				continue;
			TRY(map_put(&seen, name->hash, name));
			text_append_bytes(&text, &(char){(char)name->flags}, 1);
			text_append_bytes(&text, name->name, strlen(name->name) + 1);
		}
	}
	/* No flags end the list. */
	text_append_bytes(&text, "", 1);
	if (text.failed)
		return error_no_memory();
	*bytes = (struct bytes){(const uint8_t *)TAKE(text.bytes.items), text.bytes.count};
	return NULL;
}

struct dwfind_error *index_builder_finish(struct index_builder *builder)
{
	if (!builder)
		return NULL;
	TRY(parallel_for(image_context(debuginfo_image(builder->info))->jobs,
			 debuginfo_units(builder->info).count, add_if_missing, builder));
	struct bytes table = {0}, names = {0};
	struct dwfind_error *error = make_table(builder, &table) ?: make_names(builder, &names);
	if (!error)
		return index_install(builder->info, table, names);
	free((void *)table.data);
	return error;
}

void index_builder_free(struct index_builder **builder)
{
	if (!*builder)
		return;
	FOREACH_SHARE(share, *builder) {
		vector_release(&share->postings);
		vector_release(&share->names);
		free(share);
	}
	free(TAKE(*builder));
}

static struct dwfind_error *start_if_missing(struct debuginfo *info, struct index_builder **builder)
{
	const struct index_table *table;
	struct bytes names = {0};
	TRY(index_table_of(info, &table));
	if (table)
		TRY(index_names_of(info, &names));
	if (names.data)
		return NULL;
	size_t count = debuginfo_units(info).count;
	TRY_ALLOC(*builder = calloc(1, sizeof(**builder) + count * sizeof(bool)));
	(*builder)->info = info;
	while (UINT64_C(1) << (*builder)->unit_bits < count)
		(*builder)->unit_bits++;
	return NULL;
}

struct dwfind_error *index_builder_start(struct debuginfo *info, struct index_builder **builder)
{
	*builder = NULL;
	return index_would_be_kept(info) ? start_if_missing(info, builder) : NULL;
}

struct dwfind_error *index_build(struct debuginfo *info)
{
	AUTO_INDEX_BUILDER struct index_builder *builder = NULL;
	TRY(start_if_missing(info, &builder));
	return index_builder_finish(builder);
}
