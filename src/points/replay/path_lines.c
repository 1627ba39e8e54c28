#include "points/replay/path_lines.h"

/* The runs of one copy, and how many of them have been told. */
struct reel {
	timed_run_list runs;
	size_t next;
	bool is_read;
};

struct teller {
	const struct scripts *scripts;
	struct cut_trail cut;
	struct reel *reels; /* By script. */
	timed_line_list *lines;
};

static void teller_release(struct teller *teller)
{
	for (size_t i = 0; teller->reels && i < teller->scripts->all.count; i++)
		vector_release(&teller->reels[i].runs);
	free(teller->reels);
	vector_release(&teller->cut.legs);
}

/* One call of one copy. */
struct telling {
	const struct script *script;
	const struct reel *reel;
	unsigned depth;
	uint32_t last;	  /* The statement before. */
	size_t last_told; /* The index of its latest line, plus one. */
};

static const struct statement *statement_of(const struct telling *telling, uint32_t statement)
{
	return &telling->script->function->graph.statements.items[statement];
}

static struct dwfind_error *add_line(struct teller *teller, struct telling *telling, uint32_t line,
				     enum dwfind_line_kind kind, const struct timed_run *run)
{
	const struct function_source *function = telling->script->function;
	struct timed_line added = {function->model, .time = run->time};
	added.shown.line = line;
	added.shown.depth = telling->depth;
	added.shown.kind = kind;
	added.shown.is_sure = run->certainty == RUN_SURE || run->certainty == RUN_RESUMED;
	if (function->source && line <= source_line_count(function->source)) {
		struct source_line text = source_line(function->source, line);
		added.shown.text = function->source->bytes + text.start;
		added.shown.text_length = text.length;
	}
	TRY(VECTOR_PUSH(teller->lines, added));
	telling->last_told = teller->lines->count;
	return NULL;
}

/* The line of the only `case` or `default` just before a statement, or 0. */
static uint32_t case_line(const struct telling *telling, uint32_t statement)
{
	const struct source_text *source = telling->script->function->source;
	const char *end = source->code + statement_of(telling, statement)->start;
	uint32_t line = 0, count = 0;
	for (struct tokens tokens =
		     tokens_from(source, source->code + statement_of(telling, statement - 1)->end);
	     *tokens.token && tokens.token < end; tokens_advance(&tokens))
		if (token_is(&tokens, "case") || token_is(&tokens, "default")) {
			line = token_line(&tokens);
			count++;
		}
	return count == 1 ? line : 0;
}

static enum dwfind_line_kind kind_of(const struct statement *statement)
{
	return is_condition(statement)		   ? DWFIND_LINE_CONDITION
	       : statement->kind == STATEMENT_JUMP ? DWFIND_LINE_JUMP
						   : DWFIND_LINE_PLAIN;
}

/* Statements that share a line are told as one, until a loop comes round to one of them again. */
static struct dwfind_error *tell_statement(struct teller *teller, struct telling *telling,
					   const struct timed_run *run)
{
	const struct statement *statement = statement_of(telling, run->statement);
	if (statement_of(telling, telling->last)->kind == STATEMENT_SWITCH) {
		uint32_t line = case_line(telling, run->statement);
		if (line && line != statement->line)
			TRY(add_line(teller, telling, line, DWFIND_LINE_CASE, run));
	}
	bool is_step = statement_of(telling, telling->last)->kind == STATEMENT_LOOP_STEP;
	bool goes_on = run->statement > telling->last || is_step;
	telling->last = run->statement;
	if (!telling->script->function->is_shown[run->statement])
		return NULL;
	struct timed_line *told =
		telling->last_told ? &teller->lines->items[telling->last_told - 1] : NULL;
	if (!told || told->shown.line != statement->line || !goes_on)
		return add_line(teller, telling, statement->line, kind_of(statement), run);
	told->shown.kind = kind_of(statement) ?: told->shown.kind;
	told->shown.is_sure &= run->certainty == RUN_SURE || !kind_of(statement);
	return NULL;
}

static size_t end_of_call(const struct reel *reel, size_t start)
{
	size_t end = start + 1;
	while (end < reel->runs.count && reel->runs.items[end].statement != FUNCTION_START &&
	       reel->runs.items[end - 1].statement != FUNCTION_END)
		end++;
	return end;
}

static uint32_t time_of_next_run(const struct reel *reel, const struct timed_run *run)
{
	for (const struct timed_run *next = run + 1; next < reel->runs.items + reel->runs.count;
	     next++)
		if (next->statement == run->statement)
			return next->time;
	return UINT32_MAX;
}

static struct dwfind_error *read_reel(struct teller *teller, uint32_t script)
{
	struct reel *reel = &teller->reels[script];
	if (reel->is_read)
		return NULL;
	reel->is_read = true;
	return script_runs(&teller->scripts->all.items[script], &teller->cut, &reel->runs);
}

static struct dwfind_error *tell_runs(struct teller *teller, struct telling *telling, size_t start,
				      size_t end);

/* Of calls that start before their statement does, all but the last were hoisted in vain. */
static struct dwfind_error *tell_callee(struct teller *teller, const struct telling *caller,
					uint32_t callee, const struct timed_run *run)
{
	TRY(read_reel(teller, callee));
	struct reel *reel = &teller->reels[callee];
	uint32_t limit = time_of_next_run(caller->reel, run);
	while (reel->next < reel->runs.count && reel->runs.items[reel->next].time < limit) {
		size_t start = reel->next, end = reel->next = end_of_call(reel, start);
		if (end < reel->runs.count && reel->runs.items[start].time < run->time &&
		    reel->runs.items[end].time <= run->time)
			continue;
		struct telling telling = {&teller->scripts->all.items[callee], reel,
					  .depth = caller->depth + 1};
		TRY(tell_runs(teller, &telling, start, end));
	}
	return NULL;
}

static struct dwfind_error *tell_runs(struct teller *teller, struct telling *telling, size_t start,
				      size_t end)
{
	const struct script *all = teller->scripts->all.items;
	bool by_statement = has_statements(telling->script->function);
	for (size_t i = start; i < end; i++) {
		const struct timed_run *run = &telling->reel->runs.items[i];
		if (run->statement <= FUNCTION_END)
			continue;
		uint32_t call = by_statement ? run->statement : run->statement - FUNCTION_END;
		TRY(by_statement ? tell_statement(teller, telling, run)
				 : add_line(teller, telling, call,
					    run->is_condition ? DWFIND_LINE_CONDITION
							      : DWFIND_LINE_PLAIN,
					    run));
		for (uint32_t callee = telling->script->first_callee; callee != NO_INDEX;
		     callee = all[callee].next_callee)
			if (all[callee].call == call)
				TRY(tell_callee(teller, telling, callee, run));
	}
	return NULL;
}

/* `last` is the call's last run. The exit is unknown where the reading leaps to the end. */
static struct dwfind_error *mark_exit(struct teller *teller, struct telling *telling,
				      const struct timed_run *last)
{
	const struct timed_run *before = last > telling->reel->runs.items ? last - 1 : NULL;
	if (last->statement != FUNCTION_END || (before && before->certainty == RUN_POSSIBLE))
		return NULL;
	const struct statement *statement = statement_of(telling, telling->last);
	VECTOR_FOREACH(next, &statement->successors) {
		if (*next != FUNCTION_END)
			continue;
		/* A macro that returns has that as its second way. */
		bool returns = statement->kind == STATEMENT_JUMP
				       ? starts_with(telling->script->function->source->code +
							     statement->start,
						     "return")
				       : statement->kind == STATEMENT_PLAIN &&
						 next > statement->successors.items;
		if (!returns || !telling->script->function->is_shown[telling->last])
			TRY(add_line(teller, telling, statement_of(telling, FUNCTION_END)->line,
				     DWFIND_LINE_PLAIN, last));
		struct timed_line *exit = &teller->lines->items[telling->last_told - 1];
		exit->is_exit = true;
		exit->result = returned_constant(&telling->script->function->graph, telling->last);
		break;
	}
	return NULL;
}

/* Without statements, the last line is the exit only if it says so. Go's returns are like that. */
static void mark_last_return(struct teller *teller, const struct telling *telling)
{
	if (!telling->last_told || !telling->script->function->source)
		return;
	const struct source_text *source = telling->script->function->source;
	struct timed_line *line = &teller->lines->items[telling->last_told - 1];
	struct tokens first =
		tokens_from(source, source->code + source_line(source, line->shown.line).start);
	if (!line->shown.text || !token_is(&first, "return") ||
	    token_line(&first) != line->shown.line)
		return;
	line->shown.kind = DWFIND_LINE_JUMP;
	line->is_exit = true;
}

/* The code around an inlined copy may hold the end of an earlier call, and the start of a later. */
static size_t cut_to_own_call(struct reel *reel)
{
	size_t start = 0;
	for (size_t i = 0; i < reel->runs.count && reel->runs.items[i].time == 0; i++)
		if (reel->runs.items[i].statement == FUNCTION_START)
			start = i;
	reel->runs.count = reel->runs.count ? end_of_call(reel, start) : 0;
	return start;
}

static void mark_gaps(const struct trail *trail, struct timed_line *line,
		      const struct timed_line *end)
{
	for (uint32_t time = 0; time < trail->prints.count; time++) {
		if (!trail->prints.items[time].follows_gap)
			continue;
		while (line < end && line->time < time)
			line++;
		if (line < end)
			line->shown.follows_gap = true;
	}
}

struct dwfind_error *trail_lines(const struct route *route, const struct scripts *scripts,
				 const struct trail *trail, struct call_result result,
				 timed_line_list *lines)
{
	if (!scripts->all.items->function || trail->prints.count == 0)
		return NULL;
	CLEANUP(teller_release)
	struct teller teller = {scripts, {.trail = trail, .flow = route->flow}, .lines = lines};
	TRY_ALLOC(teller.reels = calloc(scripts->all.count, sizeof(*teller.reels)));
	TRY(trail_cut(&teller.cut));
	TRY(read_reel(&teller, 0));
	size_t first = lines->count;
	struct telling telling = {.script = scripts->all.items, .reel = teller.reels};
	size_t start = route->model.die->is_inlined ? cut_to_own_call(teller.reels) : 0;
	timed_run_list *runs = &teller.reels->runs;
	const struct function_source *function = telling.script->function;
	if (has_statements(function) && !trail->is_cut_short)
		TRY(heed_result(&function->graph, result, runs));
	TRY(tell_runs(&teller, &telling, start, runs->count));
	if (!trail->is_cut_short && !has_statements(function))
		mark_last_return(&teller, &telling);
	else if (!trail->is_cut_short && runs->count > 0)
		TRY(mark_exit(&teller, &telling, &runs->items[runs->count - 1]));
	if (trail->has_gap && lines->count > first)
		mark_gaps(trail, lines->items + first, lines->items + lines->count);
	return NULL;
}
