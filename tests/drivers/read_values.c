/*
 * read_values json|text|direct PROGRAM PROBE...: runs an x86-64 program under ptrace, and prints
 * the values of each hit on a line. It does with the fields of a trace what a uprobe would. With
 * "direct", which is JSON too, views read the process itself, as they would a core.
 */
#include "backends/trace/fields.h"

#include "cli/record.h"
#include "cli/shown.h"
#include "probe/plan.h"
#include "probe/type_lookup.h"

/* The command has a macro of its own by this name. */
#undef AUTO_FREE
#include "cli/output.h"

#include <dwfind/dwfind.h>
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	HEADER_SIZE = 16,
	TRAP = 0xcc,
	STALE = 0x5a,
};

struct breakpoint {
	const struct planned_site *site;
	struct fields *fields;
	const char *line;
	uint8_t covered;
};

static struct {
	pid_t pid;
	int memory;
	uint64_t bias;
	struct user_regs_struct registers;
} child;

static void check(struct dwfind_error *error)
{
	if (!error)
		return;
	warnx("%s", dwfind_error_message(error));
	/* What the failure leaves unreleased is no leak of the library's. */
	_exit(1);
}

static uint64_t register_named(const char *name, size_t length)
{
	static const char names[] = "r15 r14 r13 r12 bp  bx  r11 r10 r9  r8  ax  cx  dx  si  di  "
				    "--- ip  --- --- sp  ";
	uint64_t words[sizeof(child.registers) / sizeof(uint64_t)];
	memcpy(words, &child.registers, sizeof(words));
	for (size_t i = 0; names[4 * i]; i++)
		if (strncmp(names + 4 * i, name, length) == 0 && names[4 * i + length] == ' ')
			return words[i];
	errx(1, "no register %s", name);
}

/* As copy_from_user(), it gives zeros for what it cannot read. */
static size_t copy_memory(void *to, uint64_t address, size_t size)
{
	memset(to, 0, size);
	ssize_t done = pread(child.memory, to, size, (off_t)address);
	return done < 0 ? 0 : (size_t)done;
}

/* A fault on the way leaves the field as it was. No witness finds a string. */
static void store_field(const struct fetch *fetch, struct fetch_type type, uint8_t *field)
{
	size_t size = fetch_type_size(type);
	uint64_t number = fetch->base == FETCH_REGISTER
				  ? register_named(fetch->name, (size_t)fetch->name_length)
				  : fetch->number;
	if (fetch_type_is_string(type))
		memcpy(field, &(uint32_t){sizeof("prog") << 16}, size);
	for (size_t i = 0; i + 1 < fetch->load_count; i++)
		if (copy_memory(&number, number + (uint64_t)fetch->loads[i].offset, 8) < 8)
			return;
	if (fetch_type_is_string(type))
		memset(field, 0, size);
	else if (fetch->load_count)
		copy_memory(field, number + (uint64_t)fetch->loads[fetch->load_count - 1].offset,
			    size);
	else
		memcpy(field, &number, size);
}

static void fill_record(const char *line, uint8_t *record)
{
	char fetch_text[TRACEFS_MAX_FETCH + 1], type_text[TRACEFS_MAX_FETCH + 1];
	size_t size = 0, count = 0;
	memset(record, STALE, HEADER_SIZE + TRACEFS_MAX_EVENT_SIZE);
	memcpy(record + 8, &child.registers.rip, 8);
	for (; (line = strchr(line, '=')); line++) {
		struct fetch fetch;
		struct fetch_type type;
		if (sscanf(line, "=%63[^:]:%63s", fetch_text, type_text) != 2 ||
		    !fetch_parse(fetch_text, &fetch) || !fetch_type_parse(type_text, &type) ||
		    fetch_excess(fetch_text, type) || ++count > TRACEFS_MAX_ARGUMENTS ||
		    size + fetch_type_size(type) > TRACEFS_MAX_EVENT_SIZE)
			errx(1, "the kernel would refuse %s", line);
		store_field(&fetch, type, record + HEADER_SIZE + size);
		size += fetch_type_size(type);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool direct_number(void *data, const struct dwfind_term *term, uint64_t *number)
{
	uint64_t address;
	*number = 0;
	if (term->kind == DWFIND_TERM_LOAD)
		return dwfind_term_evaluate(term->operands[0], direct_number, data, &address) &&
		       copy_memory(number, address, term->bits / 8) == term->bits / 8;
	bool is_register = term->kind == DWFIND_TERM_REGISTER && term->name;
	*number = is_register ? register_named(term->name, strlen(term->name))
			      : term->number + child.bias;
	return is_register || term->kind == DWFIND_TERM_ADDRESS;
}

static struct bytes direct_text(void *data, const struct view *text)
{
	static uint8_t bytes[VIEW_MAX_TEXT];
	uint64_t address;
	size_t size = dwfind_term_evaluate(text->term->operands[0], direct_number, data, &address)
			      ? copy_memory(bytes, address, text->size)
			      : 0;
	return bytes_part((struct bytes){size ? bytes : NULL, size}, 0, size);
}

static struct dwfind_error *direct_record(const struct site_scope *scope,
					  const struct argument_request *request,
					  struct value *value)
{
	(void)request;
	struct inspector inspector = inspector_at(scope);
	value->term = value->object.whole;
	return view_of(&inspector, value->object, VIEW_FOLLOWS, &value->view);
}

static void print_hit(const char *mode, const struct breakpoint *breakpoint)
{
	AUTO_ARENA struct arena arena = {0};
	uint8_t bytes[HEADER_SIZE + TRACEFS_MAX_EVENT_SIZE];
	struct field_record record = {breakpoint->fields, {bytes, sizeof(bytes)}, HEADER_SIZE};
	const struct view_source process = {.number = direct_number, .text = direct_text};
	const struct dwfind_shown *first = NULL, **link = &first;
	fill_record(breakpoint->line, bytes);
	VECTOR_FOREACH(argument, &breakpoint->site->arguments) {
		const struct view *view = argument->value.view;
		struct dwfind_shown *shown = allocated(
			strcmp(mode, "direct") == 0 ? view_show(view, &process, &arena)
						    : fields_show(&record, view, false, &arena));
		shown->name = argument->name ? argument->name : argument->expression;
		*link = shown;
		link = &shown->next;
	}
	if (strcmp(mode, "text") != 0) {
		record_print(shown_members_to_json(first));
		return;
	}
	print_shown(&(struct dwfind_shown){.kind = DWFIND_SHOWN_OBJECT, .parts = first});
	print_newline();
}

static void start(const char *program, uint64_t entry)
{
	char path[sizeof("/proc/2147483647/auxv")];
	Elf64_auxv_t pair = {0};
	if ((child.pid = fork()) == 0) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		dup2(STDERR_FILENO, STDOUT_FILENO);
		execl(program, program, NULL);
		_exit(1);
	}
	waitpid(child.pid, NULL, 0);
	(void)snprintf(path, sizeof(path), "/proc/%d/auxv", child.pid);
	int vector = open(path, O_RDONLY);
	while (pair.a_type != AT_ENTRY)
		if (read(vector, &pair, sizeof(pair)) != sizeof(pair))
			err(1, "%s", path);
	close(vector);
	child.bias = pair.a_un.a_val - entry;
	(void)snprintf(path, sizeof(path), "/proc/%d/mem", child.pid);
	child.memory = open(path, O_RDWR);
}

static void poke(const struct breakpoint *breakpoint, uint8_t byte)
{
	if (pwrite(child.memory, &byte, 1, (off_t)(breakpoint->site->site->address + child.bias)) !=
	    1)
		err(1, "breakpoint");
}

/* Gives false at the program's end. Other signals are dropped, which Go's runtime allows. */
static bool resume(enum __ptrace_request request)
{
	int status;
	do {
		ptrace(request, child.pid, NULL, NULL);
		waitpid(child.pid, &status, 0);
	} while (WIFSTOPPED(status) && WSTOPSIG(status) == SIGURG);
	if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP) {
		if (status != 0)
			errx(1, "the program ended with status %#x", status);
		return false;
	}
	return true;
}

typedef VECTOR(struct breakpoint) breakpoint_list;

static void add_breakpoints(struct plan *plan, breakpoint_list *breakpoints)
{
	VECTOR_FOREACH(site, &plan->sites) {
		AUTO_TEXT struct text line = {0};
		struct breakpoint added = {.site = site};
		check(fields_create(&plan->source, site->site, TRACEFS_MAX_LINE, &added.fields));
		VECTOR_FOREACH(argument, &site->arguments)
			check(fields_add_view(added.fields, argument->value.view));
		fields_write(added.fields, &line);
		if (line.bytes.count > TRACEFS_MAX_LINE)
			errx(1, "the line is too long");
		added.line = allocated(text_finish(&line, &plan->arena));
		check(VECTOR_PUSH(breakpoints, added));
	}
}

static void run(const char *mode, breakpoint_list *breakpoints)
{
	VECTOR_FOREACH(each, breakpoints)
		copy_memory(&each->covered, each->site->site->address + child.bias, 1);
	VECTOR_FOREACH(each, breakpoints)
		poke(each, TRAP);
	while (resume(PTRACE_CONT)) {
		const struct breakpoint *hit = NULL;
		ptrace(PTRACE_GETREGS, child.pid, NULL, &child.registers);
		child.registers.rip--;
		VECTOR_FOREACH(each, breakpoints)
			if (each->site->site->address + child.bias == child.registers.rip)
				print_hit(mode, hit = each);
		if (!hit)
			errx(1, "a stray trap");
		ptrace(PTRACE_SETREGS, child.pid, NULL, &child.registers);
		poke(hit, hit->covered);
		resume(PTRACE_SINGLESTEP);
		poke(hit, TRAP);
	}
}

int main(int count, char **words)
{
	struct dwfind_context *context;
	struct dwfind_target *target;
	AUTO_VECTOR breakpoint_list breakpoints = {0};
	if (count < 4)
		return 2;
	const struct backend backend = {.name = "the driver",
					.record = strcmp(words[1], "direct") == 0 ? direct_record
										  : trace_record,
					.takes_lengths = true};
	struct plan *plans = allocated(calloc((size_t)count, sizeof(*plans)));
	output_start();
	check(dwfind_context_new(&context));
	check(dwfind_target_open(context, words[2], &target));
	for (int i = 3; i < count; i++) {
		check(plan_probe(target, words[i], NULL, &backend, &plans[i]));
		add_breakpoints(&plans[i], &breakpoints);
	}
	start(words[2], image_header(plans[3].set.image)->e_entry);
	run(words[1], &breakpoints);
	for (int i = 3; i < count; i++)
		plan_release(&plans[i]);
	free(plans);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return 0;
}
