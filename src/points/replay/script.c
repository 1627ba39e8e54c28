#include "points/replay/script.h"

#include "base/symbol_spelling.h"
#include "functions/owners.h"
#include "points/clues.h"
#include "points/entry/inlined_entries.h"
#include "points/paths/host_source.h"

struct reader {
	struct image *image;
	struct function_ref root;
	const struct function_graph *code;
	struct scripts *scripts;
	VECTOR(struct definition *) definitions;
	struct map by_identity;
	struct arena arena;
};

static void reader_release(struct reader *reader)
{
	VECTOR_FOREACH(definition, &reader->definitions)
		vector_release(&(*definition)->instances);
	vector_release(&reader->definitions);
	map_release(&reader->by_identity);
	arena_release(&reader->arena);
}

static struct script *script_of(const struct reader *reader, const struct function_die *die)
{
	return &reader->scripts->all.items[die - reader->root.die];
}

static const struct function_die *after_descendants(const struct function_tree *tree,
						    const struct function_die *die)
{
	return tree->functions.items + die->end;
}

static struct dwfind_error *add_instance(struct reader *reader, const struct function_die *die)
{
	const struct function_tree *tree = reader->root.tree;
	struct identity identity;
	TRY(function_identify(tree, die, &identity));
	if (!identity.file || !identity.name)
		return NULL;
	struct definition *definition = map_get(&reader->by_identity, identity.last);
	if (!definition) {
		TRY_ALLOC(definition = ARENA_NEW(&reader->arena, struct definition, 1));
		*definition = (struct definition){.base_name = identity.name,
						  .file = identity.file,
						  .decl_line = identity.decl_line};
		TRY(VECTOR_PUSH(&reader->definitions, definition));
		TRY(map_put(&reader->by_identity, identity.last, definition));
		TRY(function_kept_name(tree, die, &definition->name));
	}
	const struct symbols *symbols;
	TRY(image_symbols(reader->image, &symbols));
	struct instance instance;
	TRY(instance_of_die(symbols, (struct function_ref){tree, die}, identity.name, &instance));
	return VECTOR_PUSH(&definition->instances, instance);
}

/* A function that is only declared inside the copy has code of its own. */
static struct dwfind_error *gather_definitions(struct reader *reader)
{
	const struct function_tree *tree = reader->root.tree;
	const struct function_die *root = reader->root.die;
	for (const struct function_die *die = root; die < after_descendants(tree, root);) {
		bool is_inside = die == root || die->is_inlined;
		if (is_inside && die_is_instance(tree, die))
			TRY(add_instance(reader, die));
		die = is_inside ? die + 1 : after_descendants(tree, die);
	}
	return NULL;
}

/* The call of a part that was split off a function must not pass for one of its statements. */
static struct dwfind_error *gather_parts(struct reader *reader)
{
	const struct symbols *symbols;
	TRY(image_symbols(reader->image, &symbols));
	VECTOR_FOREACH(node, &reader->code->flow.nodes) {
		const struct symbol *callee = node->target && node->taken == NO_NODE
						      ? symbol_holding(symbols, node->target)
						      : NULL;
		struct function_ref part = {0};
		if (callee && is_continuation_symbol(callee->name))
			TRY(function_holding(reader->image, node->target, &part));
		if (part.die)
			part.die = function_outermost(part.tree, part.die);
		if (!part.die ||
		    part.die == function_outermost(reader->root.tree, reader->root.die))
			continue;
		struct identity identity;
		TRY(function_identify(part.tree, part.die, &identity));
		struct definition *definition = map_get(&reader->by_identity, identity.last);
		struct instance instance;
		TRY(instance_of_die(symbols, part, identity.name, &instance));
		if (definition)
			TRY(VECTOR_PUSH(&definition->instances, instance));
	}
	return NULL;
}

static struct dwfind_error *add_cue(const struct reader *reader, struct script *script,
				    uint64_t address, uint32_t line, bool is_condition)
{
	struct cue cue = {flow_node_at(&reader->code->flow, address), (uint32_t)script->cues.count,
			  line, is_condition};
	return cue.node == NO_NODE ? NULL : VECTOR_PUSH(&script->cues, cue);
}

static int by_node(const void *left, const void *right)
{
	const struct cue *a = left;
	const struct cue *b = right;
	return a->node != b->node ? ORDER(a->node, b->node) : ORDER(a->order, b->order);
}

/* Branches and calls keep their order, so their lines count also where no statement starts. */
static struct dwfind_error *add_control_cues(const struct reader *reader,
					     const struct instance *instance,
					     const struct source_file *file, struct script *script)
{
	const struct flow_graph *flow = &reader->code->flow;
	const struct function_index *index;
	TRY(unit_function_index(instance->tree->unit, &index));
	VECTOR_FOREACH(range, &instance->ranges)
		for (uint32_t node = flow_nodes_before(flow, range->low);
		     node < flow->nodes.count && flow->nodes.items[node].address < range->high;
		     node++) {
			const struct flow_node *at = &flow->nodes.items[node];
			const struct line_row *row = reader->code->rows[node].row;
			if ((is_branch_or_call(at) || at->exit) && row && row->line &&
			    function_index_innermost(index, at->address) == instance->die &&
			    unit_file(instance->tree->unit, row->file) == file)
				TRY(add_cue(reader, script, at->address, row->line,
					    is_branch_or_call(at) && at->flow != FLOW_CALL));
		}
	return NULL;
}

static struct dwfind_error *add_cues(const struct reader *reader, const struct host_source *read,
				     const struct instance *instance)
{
	const struct function_tree *tree = instance->tree;
	const struct definition *definition = read->host->definition;
	struct script *script = script_of(reader, instance->die);
	VECTOR_FOREACH(entry, &read->entries.taken)
		if (entry->instance == instance)
			TRY(add_cue(reader, script, entry->address, 0, false));
	VECTOR_FOREACH(at, &read->rows)
		if (at->instance == instance && at->row->is_statement &&
		    at->row->line != definition->decl_line)
			TRY(add_cue(reader, script, at->row->address, at->row->line, false));
	/* The line of a call that is inlined often has no row. */
	for (const struct function_die *callee = instance->die + 1;
	     callee < after_descendants(tree, instance->die);
	     callee = after_descendants(tree, callee)) {
		struct range_span ranges = function_ranges(tree, callee);
		if (callee->is_inlined && callee->call_line &&
		    unit_file(tree->unit, callee->call_file) == definition->file)
			VECTOR_FOREACH(range, &ranges)
				TRY(add_cue(reader, script, range->low, callee->call_line, false));
	}
	TRY(add_control_cues(reader, instance, definition->file, script));
	VECTOR_SORT(&script->cues, by_node);
	return NULL;
}

/* Words, stars and commas alone do nothing in C, although GCC gives them a row. */
static bool only_declares(const struct host_source *read, const struct statement *statement)
{
	const char *code = read->graph.source->code;
	for (uint32_t at = statement->start; at < statement->end; at++)
		if (!is_word_character(code[at]) && !strchr(" \t\r\n*,[];", code[at]))
			return false;
	return statement->kind == STATEMENT_PLAIN && language_is_c(read->host->tree->language) &&
	       *word_end(code + statement->start) != ';';
}

/* A statement runs even if it has left no code. */
static bool is_shown(const struct host_source *read, const struct statement *statement)
{
	bool assigns = memchr(read->graph.source->code + statement->start, '=',
			      statement->end - statement->start);
	if (statement_has_effect(read, statement))
		return !only_declares(read, statement);
	return !statement->may_be_left_out &&
	       (is_condition(statement) || statement->has_call || assigns);
}

static struct dwfind_error *read_copies(const struct reader *reader, struct host_source *read,
					struct function_source *function)
{
	const struct host *host = read->host;
	size_t count = read->graph.statements.count;
	TRY(count ? host_source_open_code(read) : host_inlined_entries(host, &read->entries));
	VECTOR_FOREACH(instance, &host->instances) {
		struct script *script = script_of(reader, (*instance)->die);
		if (count && is_part_of_another(host, *instance))
			continue;
		script->function = function;
		TRY(count ? host_source_passages(read, *instance, &script->passages)
			  : add_cues(reader, read, *instance));
	}
	TRY_ALLOC(function->is_shown = ARENA_NEW(&reader->scripts->arena, bool, count + 1));
	for (size_t i = FUNCTION_END + 1; i < count; i++)
		function->is_shown[i] = is_shown(read, &read->graph.statements.items[i]);
	function->graph = read->graph;
	read->graph = (struct statement_graph){0};
	return NULL;
}

static int by_entry(const void *left, const void *right)
{
	return ORDER(((const struct instance *)left)->entry,
		     ((const struct instance *)right)->entry);
}

static struct dwfind_error *read_function(struct reader *reader, struct definition *definition)
{
	VECTOR_SORT(&definition->instances, by_entry);
	struct function_text text;
	TRY(definition_text(reader->image, definition, &text));
	struct function_source *function;
	TRY_ALLOC(function = ARENA_NEW(&reader->scripts->arena, struct function_source, 1));
	*function = (struct function_source){
		{.function = definition->name, .file = definition->file->path},
		.source = text.source};
	TRY(VECTOR_PUSH(&reader->scripts->functions, function));
	AUTO_HOSTS struct hosts hosts = {0};
	TRY(hosts_gather(definition, &hosts));
	const struct host *host = hosts.all.items;
	while (host->die != function_outermost(reader->root.tree, reader->root.die))
		host++;
	CLEANUP(host_source_release) struct host_source read = {0};
	TRY(host_source_read(host, text, &read));
	return read_copies(reader, &read, function);
}

/* Backwards, so that the callees of each are listed in their order. */
static void link_callees(const struct reader *reader)
{
	const struct function_tree *tree = reader->root.tree;
	for (size_t i = reader->scripts->all.count; i-- > 1;) {
		const struct function_die *die = reader->root.die + i, *parent = die;
		struct script *script = script_of(reader, die), *caller;
		if (!script->function)
			continue;
		do {
			parent = function_parent(tree, parent);
			caller = script_of(reader, parent);
		} while (!caller->function && parent != reader->root.die);
		if (!caller->function)
			continue;
		script->call = has_statements(caller->function)
				       ? statement_at(&caller->function->graph, die->call_line,
						      die->call_column)
				       : die->call_line;
		script->next_callee = caller->first_callee;
		caller->first_callee = (uint32_t)i;
	}
}

struct dwfind_error *scripts_read(struct image *image, const struct site *copy,
				  struct scripts *scripts)
{
	CLEANUP(reader_release)
	struct reader reader = {image, {copy->tree, copy->die}, .scripts = scripts};
	TRY(function_graph(copy->tree, function_outermost(copy->tree, copy->die), &reader.code));
	while (copy->die + scripts->all.count < after_descendants(copy->tree, copy->die))
		TRY(VECTOR_PUSH(&scripts->all, (struct script){.first_callee = NO_INDEX}));
	TRY(gather_definitions(&reader));
	TRY(gather_parts(&reader));
	VECTOR_FOREACH(definition, &reader.definitions)
		TRY(read_function(&reader, *definition));
	link_callees(&reader);
	return NULL;
}

void scripts_release(struct scripts *scripts)
{
	VECTOR_FOREACH(script, &scripts->all) {
		passages_release(&script->passages);
		vector_release(&script->cues);
	}
	VECTOR_FOREACH(function, &scripts->functions)
		statement_graph_release(&(*function)->graph);
	vector_release(&scripts->all);
	vector_release(&scripts->functions);
	arena_release(&scripts->arena);
}
