#include "source/statement_graph.h"

#include "base/map.h"

enum {
	MOST_NESTING = 200,
};

/*
 * An edge is made before its end is known, so it leads to a junction. That is later joined to a
 * statement or to another junction, and all are followed up at the end.
 */
struct junction {
	uint32_t statement;
	uint32_t next;
};

/* Where the jumps in a piece of text lead. */
struct scope {
	uint32_t on_break;
	uint32_t on_continue;
	uint32_t in_switch; /* Its statement. */
	uint32_t *on_default;
	unsigned depth;
};

struct reader {
	struct tokens tokens;
	struct statement_graph *graph;
	VECTOR(struct junction) junctions;
	uint32_t here; /* The junction that the next statement follows. */
	uint32_t on_return;
	struct map labels; /* By name, their junctions. */
	struct arena arena;
	bool is_lost;
};

static void reader_release(struct reader *reader)
{
	vector_release(&reader->junctions);
	map_release(&reader->labels);
	arena_release(&reader->arena);
}

static uint32_t offset_of(const struct reader *reader, const char *place)
{
	return (uint32_t)(place - reader->graph->source->code);
}

static uint32_t position(const struct reader *reader)
{
	return offset_of(reader, reader->tokens.token);
}

static bool accept(struct reader *reader, const char *text)
{
	bool is_there = token_is(&reader->tokens, text);
	if (is_there)
		tokens_advance(&reader->tokens);
	return is_there;
}

static bool is_one_of(const struct tokens *tokens, const char *const *words)
{
	while (*words && !token_is(tokens, *words))
		words++;
	return *words != NULL;
}

static bool is_keyword(const struct tokens *tokens)
{
	static const char *const keywords[] = {
		"if",	   "else",   "for",  "while", "do",	  "switch",    "case",
		"default", "return", "goto", "break", "continue", "co_return", NULL,
	};
	return is_one_of(tokens, keywords);
}

/* Moves on to the first of `stops` that no bracket encloses, or to a bracket that closes none. */
static bool skip_to(struct tokens *tokens, const char *stops)
{
	bool has_call = false;
	bool follows_word = false;
	for (size_t depth = 0; *tokens->token; tokens_advance(tokens)) {
		char sign = *tokens->token;
		bool closes = strchr(")]}", sign);
		/* A macro may bring its own semicolon. */
		if (depth == 0 && (closes || is_keyword(tokens) ||
				   (strchr(stops, sign) && !token_is(tokens, "::"))))
			break;
		depth = depth + (strchr("([{", sign) != NULL) - closes;
		has_call |= follows_word && sign == '(';
		follows_word = is_word_character(sign) && !token_is(tokens, "sizeof");
	}
	return has_call;
}

static struct dwfind_error *new_junction(struct reader *reader, uint32_t *junction)
{
	*junction = (uint32_t)reader->junctions.count;
	return VECTOR_PUSH(&reader->junctions, (struct junction){NO_STATEMENT, NO_STATEMENT});
}

/* What comes next is also reached from `junction`, which leads nowhere yet. */
static void continue_from(struct reader *reader, uint32_t junction)
{
	reader->junctions.items[reader->here].next = junction;
	reader->here = junction;
}

static struct dwfind_error *jump_to(struct reader *reader, uint32_t junction)
{
	reader->junctions.items[reader->here].next = junction;
	return new_junction(reader, &reader->here);
}

static struct dwfind_error *add_edge(struct reader *reader, uint32_t statement, uint32_t junction)
{
	return VECTOR_PUSH(&reader->graph->statements.items[statement].successors, junction);
}

static uint32_t last_statement(const struct reader *reader)
{
	return (uint32_t)reader->graph->statements.count - 1;
}

/* Adds the text from `start` up to the current token. `here` becomes its first successor. */
static struct dwfind_error *add_statement(struct reader *reader, enum statement_kind kind,
					  uint32_t start, bool has_call)
{
	const struct source_text *source = reader->graph->source;
	struct statement added = {
		.kind = kind,
		.start = start,
		.end = offset_of(reader, reader->tokens.previous_end),
		.line = source_line_number(source, start),
		.has_call = has_call,
		.may_be_left_out = source->code + start < reader->tokens.guessed_until,
	};
	TRY(VECTOR_PUSH(&reader->graph->statements, added));
	reader->is_lost |= reader->graph->statements.count >= MOST_STATEMENTS;
	reader->junctions.items[reader->here].statement = last_statement(reader);
	TRY(new_junction(reader, &reader->here));
	return add_edge(reader, last_statement(reader), reader->here);
}

/* Reads on to the end of a statement that began at `start`. */
static struct dwfind_error *finish_simple(struct reader *reader, enum statement_kind kind,
					  uint32_t start)
{
	bool has_call = skip_to(&reader->tokens, ";");
	accept(reader, ";");
	reader->is_lost |= position(reader) == start;
	return add_statement(reader, kind, start, has_call);
}

struct condition {
	bool has_call;
	bool is_always_true;
	bool is_always_false;
};

/* Reads up to the sign that ends it. */
static struct condition read_condition(struct reader *reader, const char *stops)
{
	struct tokens first = reader->tokens;
	struct condition condition = {.has_call = skip_to(&reader->tokens, stops)};
	bool is_one_word = reader->tokens.previous_end == first.end;
	condition.is_always_true =
		reader->tokens.token == first.token ||
		(is_one_word && (token_is(&first, "1") || token_is(&first, "true")));
	condition.is_always_false =
		is_one_word && (token_is(&first, "0") || token_is(&first, "false"));
	return condition;
}

static struct condition read_bracketed_condition(struct reader *reader)
{
	accept(reader, "constexpr");
	/* A macro may bring the brackets. */
	if (is_word_character(*reader->tokens.token))
		tokens_advance(&reader->tokens);
	reader->is_lost |= !accept(reader, "(");
	struct condition condition = read_condition(reader, "");
	reader->is_lost |= !accept(reader, ")");
	return condition;
}

static struct dwfind_error *add_test(struct reader *reader, enum statement_kind kind,
				     uint32_t start, struct condition condition, uint32_t on_false)
{
	if (condition.is_always_false)
		return jump_to(reader, on_false);
	TRY(add_statement(reader, kind, start, condition.has_call));
	return condition.is_always_true ? NULL : add_edge(reader, last_statement(reader), on_false);
}

static struct dwfind_error *read_statement(struct reader *reader, struct scope scope);

static struct dwfind_error *read_block(struct reader *reader, struct scope scope)
{
	while (!reader->is_lost && !accept(reader, "}"))
		TRY(read_statement(reader, scope));
	return NULL;
}

static struct dwfind_error *read_if(struct reader *reader, struct scope scope, uint32_t start)
{
	uint32_t after;
	TRY(new_junction(reader, &after));
	/* A chain of `else if` is a list, however long it is. */
	do {
		uint32_t on_false;
		TRY(new_junction(reader, &on_false));
		TRY(add_test(reader, STATEMENT_IF, start, read_bracketed_condition(reader),
			     on_false));
		TRY(read_statement(reader, scope));
		TRY(jump_to(reader, after));
		reader->here = on_false;
		if (!accept(reader, "else"))
			break;
		start = position(reader);
		if (accept(reader, "if"))
			continue;
		TRY(read_statement(reader, scope));
		break;
	} while (!reader->is_lost);
	continue_from(reader, after);
	return NULL;
}

/* Adds the start of a loop, and leaves `here` where each round begins. */
static struct dwfind_error *open_loop(struct reader *reader, struct scope *scope, uint32_t start,
				      bool has_call)
{
	TRY(add_statement(reader, STATEMENT_LOOP_START, start, has_call));
	TRY(new_junction(reader, &scope->on_break));
	scope->on_continue = reader->here;
	return NULL;
}

static struct dwfind_error *close_loop(struct reader *reader, struct scope scope)
{
	TRY(read_statement(reader, scope));
	TRY(jump_to(reader, scope.on_continue));
	reader->here = scope.on_break;
	return NULL;
}

/* Also a range `for`, and a macro that heads a loop. */
static struct dwfind_error *read_while(struct reader *reader, struct scope scope, uint32_t start,
				       bool is_keyword)
{
	TRY(open_loop(reader, &scope, start, false));
	struct condition condition = read_bracketed_condition(reader);
	if (!is_keyword)
		condition = (struct condition){0};
	TRY(add_test(reader, STATEMENT_LOOP_TEST, start, condition, scope.on_break));
	return close_loop(reader, scope);
}

static struct dwfind_error *read_for(struct reader *reader, struct scope scope, uint32_t start)
{
	struct tokens bracket = reader->tokens;
	bool has_call = accept(reader, "(") && skip_to(&reader->tokens, ";");
	if (!accept(reader, ";")) {
		reader->tokens = bracket;
		return read_while(reader, scope, start, false);
	}
	TRY(open_loop(reader, &scope, start, has_call));
	uint32_t round = reader->here;
	start = position(reader);
	TRY(add_test(reader, STATEMENT_LOOP_TEST, start, read_condition(reader, ";"),
		     scope.on_break));
	uint32_t body = reader->here;
	accept(reader, ";");
	TRY(new_junction(reader, &scope.on_continue));
	reader->here = scope.on_continue;
	start = position(reader);
	has_call = skip_to(&reader->tokens, "");
	if (position(reader) != start)
		TRY(add_statement(reader, STATEMENT_LOOP_STEP, start, has_call));
	reader->is_lost |= !accept(reader, ")");
	TRY(jump_to(reader, round));
	reader->here = body;
	return close_loop(reader, scope);
}

static struct dwfind_error *read_do(struct reader *reader, struct scope scope, uint32_t start)
{
	TRY(open_loop(reader, &scope, start, false));
	uint32_t round = reader->here;
	TRY(new_junction(reader, &scope.on_continue));
	TRY(read_statement(reader, scope));
	continue_from(reader, scope.on_continue);
	/* Clang gives the jump back the place of the body's closing brace. */
	const char *last = reader->tokens.previous_end - 1;
	start = *last == '}' ? offset_of(reader, last) : position(reader);
	accept(reader, "while");
	TRY(add_test(reader, STATEMENT_LOOP_TEST, start, read_bracketed_condition(reader),
		     scope.on_break));
	accept(reader, ";");
	TRY(jump_to(reader, round));
	reader->here = scope.on_break;
	return NULL;
}

static struct dwfind_error *read_switch(struct reader *reader, struct scope scope, uint32_t start)
{
	TRY(add_statement(reader, STATEMENT_SWITCH, start,
			  read_bracketed_condition(reader).has_call));
	scope.in_switch = last_statement(reader);
	reader->graph->statements.items[scope.in_switch].successors.count = 0;
	TRY(new_junction(reader, &scope.on_break));
	uint32_t on_default = scope.on_break;
	scope.on_default = &on_default;
	TRY(read_statement(reader, scope));
	continue_from(reader, scope.on_break);
	return add_edge(reader, scope.in_switch, on_default);
}

static struct dwfind_error *read_case(struct reader *reader, struct scope scope, bool is_default)
{
	skip_to(&reader->tokens, ":;");
	reader->is_lost |= !accept(reader, ":");
	if (scope.in_switch == NO_STATEMENT)
		return NULL;
	if (!is_default)
		return add_edge(reader, scope.in_switch, reader->here);
	*scope.on_default = reader->here;
	return NULL;
}

static struct dwfind_error *find_label(struct reader *reader, const char *word, uint32_t *junction)
{
	char *name;
	TRY_ALLOC(name = arena_strndup(&reader->arena, word, (size_t)(word_end(word) - word)));
	uint32_t *known = map_get_string(&reader->labels, name);
	if (!known) {
		TRY_ALLOC(known = ARENA_NEW(&reader->arena, uint32_t, 1));
		TRY(new_junction(reader, known));
		TRY(map_put_string(&reader->labels, name, known));
	}
	*junction = *known;
	return NULL;
}

static struct dwfind_error *read_jump(struct reader *reader, uint32_t start, uint32_t junction)
{
	TRY(finish_simple(reader, STATEMENT_JUMP, start));
	return jump_to(reader, junction);
}

static struct dwfind_error *read_plain(struct reader *reader, struct scope scope, uint32_t start)
{
	const struct jumping_macro *macro =
		jumping_macro_named(&reader->graph->source->jumping_macros, reader->tokens.token);
	TRY(finish_simple(reader, STATEMENT_PLAIN, start));
	if (!macro) {
		const char *word = reader->graph->source->code + start;
		struct statement *added = &reader->graph->statements.items[last_statement(reader)];
		added->is_macro = is_in_capitals(word, word_end(word)) &&
				  word_end(word)[strspn(word_end(word), BLANKS)] == '(';
		return NULL;
	}
	uint32_t label = NO_STATEMENT;
	if (macro->label)
		TRY(find_label(reader, macro->label, &label));
	uint32_t ways[] = {label, macro->returns ? reader->on_return : NO_STATEMENT,
			   macro->breaks ? scope.on_break : NO_STATEMENT,
			   macro->continues ? scope.on_continue : NO_STATEMENT};
	for (size_t i = 0; i < COUNT_OF(ways); i++)
		if (ways[i] != NO_STATEMENT)
			TRY(add_edge(reader, last_statement(reader), ways[i]));
	return NULL;
}

/* A macro with a body is a loop or a guard. If it has no code, it is a label or nothing at all. */
static struct dwfind_error *read_macro_head(struct reader *reader, struct scope scope,
					    uint32_t start)
{
	struct tokens head = reader->tokens;
	read_bracketed_condition(reader);
	uint32_t last_line =
		source_line_number(head.source, offset_of(reader, reader->tokens.previous_end));
	if (line_set_meets(head.compiled, token_line(&head), last_line)) {
		reader->tokens = head;
		return read_while(reader, scope, start, false);
	}
	return read_statement(reader, scope);
}

/* Only an exception leads to a handler. */
static struct dwfind_error *read_try(struct reader *reader, struct scope scope)
{
	uint32_t after;
	TRY(new_junction(reader, &after));
	TRY(read_statement(reader, scope));
	while (accept(reader, "catch") || accept(reader, "__catch")) {
		TRY(jump_to(reader, after));
		read_bracketed_condition(reader);
		TRY(read_statement(reader, scope));
	}
	continue_from(reader, after);
	return NULL;
}

enum opening {
	OPENS_SIMPLE,
	OPENS_LABEL,
	OPENS_MACRO_CASE, /* CASE(x): */
	OPENS_MACRO_LOOP, /* list_for_each(...) BODY */
};

static enum opening opening_of(const struct reader *reader)
{
	struct tokens next = reader->tokens;
	if (!is_word_character(*next.token))
		return OPENS_SIMPLE;
	const struct source_text *source = next.source;
	uint32_t line = token_line(&next);
	tokens_advance(&next);
	if (token_is(&next, ":"))
		return OPENS_LABEL;
	if (!token_is(&next, "("))
		return OPENS_SIMPLE;
	tokens_advance(&next);
	skip_to(&next, "");
	tokens_advance(&next);
	if (token_is(&next, ":"))
		return OPENS_MACRO_CASE;
	bool has_indented_body =
		(is_word_character(*next.token) || *next.token == '*') &&
		source_indentation(source, token_line(&next)) > source_indentation(source, line);
	return token_is(&next, "{") || has_indented_body ? OPENS_MACRO_LOOP : OPENS_SIMPLE;
}

/* Labels and attributes, which are no statements. */
static struct dwfind_error *read_prefixes(struct reader *reader, struct scope scope)
{
	while (!reader->is_lost) {
		enum opening opening =
			is_keyword(&reader->tokens) ? OPENS_SIMPLE : opening_of(reader);
		bool is_default = accept(reader, "default");
		if (is_default || accept(reader, "case") || opening == OPENS_MACRO_CASE) {
			TRY(read_case(reader, scope, is_default));
		} else if (opening == OPENS_LABEL) {
			uint32_t label = 0;
			TRY(find_label(reader, reader->tokens.token, &label));
			continue_from(reader, label);
			tokens_advance(&reader->tokens);
			accept(reader, ":");
		} else if (starts_with(reader->tokens.token, "[[")) {
			accept(reader, "[");
			skip_to(&reader->tokens, "");
			accept(reader, "]");
		} else {
			break;
		}
	}
	return NULL;
}

static struct dwfind_error *read_statement(struct reader *reader, struct scope scope)
{
	reader->is_lost |= ++scope.depth > MOST_NESTING || !*reader->tokens.token;
	TRY(read_prefixes(reader, scope));
	uint32_t start = position(reader);
	if (reader->is_lost || accept(reader, ";") || token_is(&reader->tokens, "}"))
		return NULL;
	if (accept(reader, "{"))
		return read_block(reader, scope);
	if (accept(reader, "if"))
		return read_if(reader, scope, start);
	/* A macro may hide the `if`. */
	if (accept(reader, "else"))
		return NULL;
	if (accept(reader, "while"))
		return read_while(reader, scope, start, true);
	if (accept(reader, "for"))
		return read_for(reader, scope, start);
	if (accept(reader, "do"))
		return read_do(reader, scope, start);
	if (accept(reader, "switch"))
		return read_switch(reader, scope, start);
	if (accept(reader, "try") || accept(reader, "__try"))
		return read_try(reader, scope);
	if (accept(reader, "return") || accept(reader, "co_return"))
		return read_jump(reader, start, reader->on_return);
	if (accept(reader, "break"))
		return read_jump(reader, start, scope.on_break);
	if (accept(reader, "continue"))
		return read_jump(reader, start, scope.on_continue);
	if (accept(reader, "throw"))
		return read_jump(reader, start, NO_STATEMENT);
	if (accept(reader, "goto")) {
		uint32_t label = 0;
		TRY(find_label(reader, reader->tokens.token, &label));
		return read_jump(reader, start, label);
	}
	if (opening_of(reader) == OPENS_MACRO_LOOP)
		return read_macro_head(reader, scope, start);
	return read_plain(reader, scope, start);
}

static uint32_t follow(const struct reader *reader, uint32_t junction)
{
	const struct junction *all = reader->junctions.items;
	/* An empty endless loop is a ring of junctions. */
	for (size_t steps = 0; junction != NO_STATEMENT && steps < reader->junctions.count;
	     steps++) {
		if (all[junction].statement != NO_STATEMENT)
			return all[junction].statement;
		junction = all[junction].next;
	}
	return NO_STATEMENT;
}

/* Without its spaces. That of an action ends with the first bracket or assignment. */
static uint64_t text_hash(const struct source_text *source, const struct statement *statement,
			  bool is_action)
{
	uint64_t hash = is_action;
	for (uint32_t at = statement->start; at < statement->end; at++) {
		char sign = source->code[at];
		if (is_action && statement->kind == STATEMENT_PLAIN && at > statement->start &&
		    (sign == '(' || sign == '='))
			break;
		if (!isspace((unsigned char)sign))
			hash = hash * 1099511628211 + (unsigned char)sign;
	}
	return hash * 2 + is_action;
}

static struct dwfind_error *find_twin(struct statement_graph *graph, struct map *firsts,
				      struct statement *statement, bool is_action, uint32_t *twin)
{
	uint64_t key = text_hash(graph->source, statement, is_action);
	const struct statement *first = map_get(firsts, key);
	*twin = (uint32_t)((first ?: statement) - graph->statements.items);
	return first ? NULL : map_put(firsts, key, statement);
}

static void find_arms(struct statement_graph *graph)
{
	for (int is_other_way = 0; is_other_way < 2; is_other_way++)
		VECTOR_FOREACH(from, &graph->statements)
			VECTOR_FOREACH(to, &from->successors)
				if (*to != NO_STATEMENT &&
				    is_other_way == (from->kind != STATEMENT_IF &&
						     from->kind != STATEMENT_SWITCH))
					graph->statements.items[*to].starts_arm = !is_other_way;
}

static struct dwfind_error *finish(const struct reader *reader)
{
	AUTO_MAP struct map firsts = {0};
	uint32_t last_line = 0;
	VECTOR_FOREACH(statement, &reader->graph->statements) {
		VECTOR_FOREACH(successor, &statement->successors)
			*successor = follow(reader, *successor);
		TRY(find_twin(reader->graph, &firsts, statement, false, &statement->same_text));
		TRY(find_twin(reader->graph, &firsts, statement, true, &statement->same_action));
		if (statement->kind == STATEMENT_BRACE)
			continue;
		statement->starts_line = statement->line > last_line;
		last_line = statement->line;
	}
	find_arms(reader->graph);
	return NULL;
}

struct dwfind_error *statement_graph_read(const struct source_text *source, const char *brace,
					  struct line_set compiled, struct statement_graph *graph)
{
	*graph = (struct statement_graph){.source = source};
	CLEANUP(reader_release)
	struct reader reader = {.tokens = tokens_from(source, brace), .graph = graph};
	reader.tokens.compiled = compiled;
	TRY(new_junction(&reader, &reader.here));
	uint32_t start = position(&reader);
	reader.is_lost = !accept(&reader, "{");
	TRY(add_statement(&reader, STATEMENT_BRACE, start, false));
	TRY(VECTOR_PUSH(&graph->statements, (struct statement){.kind = STATEMENT_BRACE}));
	TRY(new_junction(&reader, &reader.on_return));
	TRY(read_block(&reader, (struct scope){NO_STATEMENT, NO_STATEMENT, NO_STATEMENT, NULL, 0}));
	continue_from(&reader, reader.on_return);
	reader.junctions.items[reader.on_return].statement = FUNCTION_END;

	struct statement *end = &graph->statements.items[FUNCTION_END];
	end->end = offset_of(&reader, reader.tokens.previous_end);
	end->start = end->end - 1;
	end->line = source_line_number(source, end->start);
	if (!reader.is_lost)
		return finish(&reader);
	statement_graph_release(graph);
	return NULL;
}

void statement_graph_release(struct statement_graph *graph)
{
	VECTOR_FOREACH(statement, &graph->statements)
		vector_release(&statement->successors);
	vector_release(&graph->statements);
}

uint32_t statement_at(const struct statement_graph *graph, uint32_t line, uint32_t column)
{
	const struct statement *all = graph->statements.items;
	struct source_line text = source_line(graph->source, line);
	if (line < all[FUNCTION_START].line || line > all[FUNCTION_END].line ||
	    column > text.length)
		return NO_STATEMENT;
	size_t offset = text.start +
			(column ? column - 1 : strspn(graph->source->code + text.start, " \t"));
	if (offset == all[FUNCTION_END].start)
		return FUNCTION_END;
	size_t after = PARTITION_POINT(i, graph->statements.count,
				       i <= FUNCTION_END || all[i].start <= offset);
	if (after - 1 > FUNCTION_END && offset < all[after - 1].end)
		return (uint32_t)after - 1;
	bool has_first = column == 0 && after < graph->statements.count && all[after].line == line;
	return has_first ? (uint32_t)after : NO_STATEMENT;
}
