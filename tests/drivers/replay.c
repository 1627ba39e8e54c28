/*
 * replay [--blind | --deaf | --lose=N] [--results] [--states] PROGRAM FUNCTION...
 * Runs an x86-64 program that is no PIE under ptrace, and prints the path of each call as JSON.
 *   --blind   no conditional jump takes a probe
 *   --deaf    nothing does but the entries and the exits
 *   --lose=N  the Nth hit of each call is lost
 *   --results the replay knows what each call returns
 *   --states  runs nothing, and reads lines of ADDRESS FLAGS REGISTER... in hex, for any machine
 */
#include "points/replay/replay.h"

#include "base/text.h"
#include "points/sites.h"
#include "probe/branches.h"

#include <dwfind/context.h>
#include <err.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	REGISTER_COUNT = 32,
	INT3 = 0xcc,
};

struct state {
	uint64_t address;
	uint64_t flags;
	uint64_t registers[REGISTER_COUNT]; /* By DWARF's numbers. */
};

struct open_call {
	const struct site *entry;
	VECTOR(struct waypoint_hit) hits;
};

struct function {
	const char *name;
	struct site_set entries, exits;
	struct replay *replay;
	VECTOR(struct open_call) calls;
};

/* Those at one address hear of a hit in this order. */
enum role {
	ENTRY,
	WAYPOINT,
	EXIT,
};

struct listener {
	uint64_t address;
	enum role role;
	struct function *function;
	const struct site *site;
	const struct waypoint *waypoint;
	const struct dwfind_term *condition;
	uint8_t replaced;
};

static VECTOR(struct listener) listeners;
static struct arena arena;
static bool is_blind, is_deaf, heeds_results, reads_states;
static size_t lost_hit;

static void check(struct dwfind_error *error)
{
	if (error)
		errx(1, "%s", dwfind_error_message(error));
}

static void listen(struct function *function, enum role role, const struct site *site,
		   const struct waypoint *waypoint)
{
	struct listener added = {site->address, role, function, site, waypoint, NULL, 0};
	struct image *image = function->entries.image;
	if (site->shown.branch)
		check(branch_condition(image, &(struct term_maker){&arena, image_arch(image)}, site,
				       &added.condition));
	check(VECTOR_PUSH(&listeners, added));
}

static struct dwfind_error *arm(void *function, struct waypoint *waypoint, bool *is_armed)
{
	bool is_jump = waypoint->route->flow->nodes.items[waypoint->node].flow == FLOW_BRANCH;
	*is_armed = !is_deaf && !(is_blind && is_jump);
	if (*is_armed)
		listen(function, WAYPOINT, &waypoint->site, waypoint);
	return NULL;
}

static struct dwfind_error *resolve(struct dwfind_target *target, const char *text,
				    struct site_set *set)
{
	struct dwfind_site_options options = DWFIND_SITE_OPTIONS;
	options.flags = DWFIND_SITES_WITH_BRANCHES;
	struct point point;
	TRY(point_parse(NULL, text, &arena, &point));
	return sites_resolve(target, &point, &options, set);
}

static struct dwfind_error *plan(struct dwfind_target *target, struct function *function)
{
	TRY(resolve(target, function->name, &function->entries));
	TRY(resolve(target, arena_printf(&arena, "%s%%exit", function->name), &function->exits));
	VECTOR_FOREACH(site, &function->entries.sites)
		listen(function, ENTRY, site, NULL);
	VECTOR_FOREACH(site, &function->exits.sites)
		listen(function, EXIT, site, NULL);
	TRY(replay_plan(&function->entries, &function->exits, (struct armourer){arm, function},
			&function->replay));
	for (const struct dwfind_note *note = function->entries.caveats; note; note = note->next)
		warnx("%s: %s", note->code, note->message);
	return NULL;
}

/* A part that was split off goes on with any call. */
static struct open_call *innermost_call(const struct function *function, const struct site *site)
{
	for (size_t i = function->calls.count; i-- > 0;)
		if (function->calls.items[i].entry->die == site->die ||
		    (site->instance && site->instance->kind == INSTANCE_CONTINUATION))
			return &function->calls.items[i];
	return NULL;
}

static void finish_call(struct function *function, struct open_call *call, const struct site *exit,
			struct call_result result)
{
	bool loses = lost_hit > 0 && lost_hit <= call->hits.count;
	if (loses)
		memmove(&call->hits.items[lost_hit - 1], &call->hits.items[lost_hit],
			(call->hits.count-- - lost_hit) * sizeof(*call->hits.items));
	struct finished_call finished = {
		call->entry, {call->hits.items, call->hits.count}, exit, result, loses};
	const struct dwfind_path *path;
	check(replay_call(function->replay, &finished, &path));
	printf("{\"function\":\"%s\",\"exit\":%u,\"gap\":%d,", function->name,
	       path->exit ? path->exit->line : 0, path->has_gap);
	if (finished.result.is_known)
		printf("\"result\":%d,", (int)finished.result.number);
	printf("\"lines\":[");
	for (size_t i = 0; i < path->count; i++) {
		const struct dwfind_path_line *line = path->items[i];
		printf("%s[\"%s\",%u,%u,%d,%d]", i ? "," : "", basename(line->file), line->line,
		       line->depth, line->is_sure, line->follows_gap);
	}
	puts("]}");
	vector_release(&call->hits);
	const struct open_call *last = &function->calls.items[--function->calls.count];
	memmove(call, call + 1, (size_t)(last - call) * sizeof(*call));
}

static bool read_register(void *data, const struct dwfind_term *term, uint64_t *number)
{
	const struct state *state = data;
	*number = term->number < REGISTER_COUNT ? state->registers[term->number] : state->flags;
	return true;
}

static struct listener *first_listener(uint64_t address)
{
	return listeners.items +
	       PARTITION_POINT(i, listeners.count, listeners.items[i].address < address);
}

/* Each function is taken to give an int, in the first register. */
static struct call_result result_at(const struct site *exit, const struct state *state)
{
	return (struct call_result){heeds_results && exit->shown.exit == DWFIND_EXIT_RETURN, false,
				    (int32_t)state->registers[0]};
}

static void hit(struct state *state)
{
	for (const struct listener *at = first_listener(state->address);
	     at < listeners.items + listeners.count && at->address == state->address; at++) {
		struct function *function = at->function;
		uint64_t holds = true;
		if (at->condition)
			dwfind_term_evaluate(at->condition, read_register, state, &holds);
		struct open_call *call = innermost_call(function, at->site);
		if (at->role == ENTRY && holds)
			check(VECTOR_PUSH(&function->calls, (struct open_call){.entry = at->site}));
		else if (at->role == EXIT && holds && call)
			finish_call(function, call, at->site, result_at(at->site, state));
		else if (at->role == WAYPOINT && call)
			check(VECTOR_PUSH(&call->hits, (struct waypoint_hit){at->waypoint, holds}));
	}
}

static void read_states(void)
{
	for (char line[1024], *rest; (rest = fgets(line, sizeof(line), stdin));) {
		struct state state = {.address = strtoull(rest, &rest, 16)};
		state.flags = strtoull(rest, &rest, 16);
		for (size_t i = 0; i < REGISTER_COUNT; i++)
			state.registers[i] = strtoull(rest, &rest, 16);
		hit(&state);
	}
}

static uint8_t swap_byte(pid_t child, uint64_t address, uint8_t byte)
{
	long word = ptrace(PTRACE_PEEKTEXT, child, address, NULL);
	if (ptrace(PTRACE_POKETEXT, child, address, (word & ~0xffL) | byte) != 0)
		err(1, "cannot set a breakpoint");
	return (uint8_t)word;
}

static void run(const char *program)
{
	pid_t child = fork();
	if (child == 0) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execl(program, program, NULL);
		_exit(1);
	}
	int status;
	waitpid(child, &status, 0);
	ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);
	VECTOR_FOREACH(at, &listeners)
		at->replaced = swap_byte(child, at->address, INT3);
	while (ptrace(PTRACE_CONT, child, NULL, NULL) == 0 && waitpid(child, &status, 0) == child &&
	       WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
		struct user_regs_struct registers;
		ptrace(PTRACE_GETREGS, child, NULL, &registers);
		struct state state = {--registers.rip,
				      registers.eflags,
				      {registers.rax, registers.rdx, registers.rcx}};
		hit(&state);
		swap_byte(child, state.address, first_listener(state.address)->replaced);
		ptrace(PTRACE_SETREGS, child, NULL, &registers);
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
		waitpid(child, NULL, 0);
		swap_byte(child, state.address, INT3);
	}
	if (status != 0)
		errx(1, "the program's status is %#x", status);
}

static int by_address_and_role(const void *left, const void *right)
{
	const struct listener *a = left;
	const struct listener *b = right;
	return a->address != b->address ? ORDER(a->address, b->address) : ORDER(a->role, b->role);
}

static void function_release(struct function *function)
{
	VECTOR_FOREACH(call, &function->calls)
		vector_release(&call->hits);
	vector_release(&function->calls);
	replay_free(function->replay);
	site_set_release(&function->entries);
	site_set_release(&function->exits);
}

int main(int argc, char **argv)
{
	for (; argc > 1 && starts_with(argv[1], "--"); argc--, argv++) {
		is_blind |= strcmp(argv[1], "--blind") == 0;
		is_deaf |= strcmp(argv[1], "--deaf") == 0;
		heeds_results |= strcmp(argv[1], "--results") == 0;
		reads_states |= strcmp(argv[1], "--states") == 0;
		if (starts_with(argv[1], "--lose="))
			lost_hit = strtoul(strchr(argv[1], '=') + 1, NULL, 10);
	}
	if (argc < 3)
		return 2;
	struct dwfind_context *context;
	struct dwfind_target *target;
	check(dwfind_context_new(&context));
	check(dwfind_target_open(context, argv[1], &target));
	struct function *functions = ARENA_NEW(&arena, struct function, (size_t)argc);
	for (int i = 2; i < argc; i++) {
		functions[i].name = argv[i];
		AUTO_ERROR struct dwfind_error *error = plan(target, &functions[i]);
		if (error)
			warnx("%s", dwfind_error_message(error));
	}
	VECTOR_SORT(&listeners, by_address_and_role);
	reads_states ? read_states() : run(argv[1]);
	for (int i = 2; i < argc; i++)
		function_release(&functions[i]);
	vector_release(&listeners);
	arena_release(&arena);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return 0;
}
