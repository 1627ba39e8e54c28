/* The queries of llvm-symbolizer, each of which may name a file of its own. */
#include "symbolizer.h"

#include "line_reader.h"

#include <ctype.h>
#include <errno.h>

#define HAVE_DECL_BASENAME 1 /* Or libiberty.h declares it again. */
#include <libiberty/libiberty.h>

#define BLANKS " \r\n"

enum {
	TAG_BITS = 8,
};

/* One of `target` and `error` is NULL. */
struct module {
	struct module *next;
	char *name;
	bool is_build_id;
	struct dwfind_target *target;
	struct dwfind_error *error;
};

struct session {
	struct dwfind_context *context;
	struct symbolizer_options options;
	struct module *modules;
	json_object *list; /* The answers to the command line's queries are one array. */
};

static bool skip_word(char **text, const char *word)
{
	bool is_there = strncmp(*text, word, strlen(word)) == 0;
	*text += is_there ? strlen(word) : 0;
	return is_there;
}

/* Cuts off a word, or what is in quotes. NULL where there is neither. */
static char *take_module_name(char **text)
{
	char *start = *text + strspn(*text, BLANKS);
	bool is_quoted = *start == '"' || *start == '\'';
	char *end = is_quoted ? strchr(start + 1, *start) : start + strcspn(start, BLANKS);
	if (!end || end == start)
		return NULL;
	*text = end + (*end != '\0');
	*end = '\0';
	return start + is_quoted;
}

static bool parse_whole_number(const char *text, int base, uint64_t *number)
{
	char *end;
	errno = 0;
	*number = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

/* These give what is wrong with the text, or NULL. */

static const char *parse_place(const struct symbolizer_options *options, char *text,
			       struct symbolizer_request *request)
{
	text += strspn(text, BLANKS);
	text[strcspn(text, BLANKS)] = '\0';
	if (!*text)
		return "it has no address";
	request->has_address =
		parse_whole_number(text, options->reads_hex ? 16 : 0, &request->address);
	if (request->has_address)
		return NULL;
	request->address = 0;
	if (isdigit((unsigned char)*text))
		return "its address is no number";
	char *plus = strrchr(text, '+');
	uint64_t offset;
	if (plus && parse_whole_number(plus + 1, 0, &offset)) {
		request->address = offset;
		*plus = '\0';
	}
	request->symbol = text;
	request->kind = REQUEST_CODE;
	return NULL;
}

static const char *parse_request(const struct symbolizer_options *options, char *text,
				 struct symbolizer_request *request)
{
	if (skip_word(&text, "DATA "))
		request->kind = REQUEST_DATA;
	else if (skip_word(&text, "FRAME "))
		request->kind = REQUEST_FRAME;
	else
		skip_word(&text, "CODE ");
	if (options->build_id || options->path) {
		request->is_build_id = options->build_id;
		request->module = options->build_id ?: options->path;
		return parse_place(options, text, request);
	}
	text += strspn(text, BLANKS);
	request->is_build_id = !skip_word(&text, "FILE:") && skip_word(&text, "BUILDID:");
	request->module = take_module_name(&text);
	return request->module ? parse_place(options, text, request) : "it names no file";
}

/* `is_new` is for reporting a failure only once. */
static const struct module *module_of(struct session *session, const char *name, bool is_build_id,
				      bool *is_new)
{
	*is_new = false;
	for (const struct module *each = session->modules; each; each = each->next)
		if (each->is_build_id == is_build_id && strcmp(each->name, name) == 0)
			return each;
	*is_new = true;
	struct module *module = allocated(calloc(1, sizeof(*module)));
	*module = (struct module){
		.next = session->modules, .name = new_text("%s", name), .is_build_id = is_build_id};
	session->modules = module;
	module->error =
		is_build_id ? dwfind_target_open_build_id(session->context, name, &module->target)
			    : tool_open(session->context, name, &module->target);
	return module;
}

static unsigned flags_for(const struct symbolizer_options *options, enum request_kind kind)
{
	if (kind != REQUEST_CODE)
		return kind == REQUEST_DATA ? DWFIND_RECORDS_GLOBAL : DWFIND_RECORDS_LOCALS;
	return options->is_verbose || options->style != SYMBOLIZER_LLVM ? DWFIND_RECORDS_DETAILS
									: 0;
}

/* NULL for a symbol that is not there. */
static struct dwfind_records *look_up(struct dwfind_target *target,
				      struct symbolizer_answer *answer)
{
	const struct symbolizer_options *options = answer->options;
	const struct symbolizer_request *request = answer->request;
	struct tool_address address = {.number = request->address - options->adjustment};
	if (request->symbol &&
	    !tool_find_symbol(target, request->symbol, request->address, &address))
		return NULL;
	if (options->untags)
		address.number = (uint64_t)((int64_t)(address.number << TAG_BITS) >> TAG_BITS);
	struct dwfind_records *records;
	tool_requires(dwfind_read_records(target, address.section, address.number,
					  flags_for(options, request->kind), &records));
	const struct dwfind_recorded_symbol *symbol = biggest_symbol(records->symbols, true);
	answer->records = records;
	if (symbol && (symbol->size == 0 || address.number - symbol->address < symbol->size))
		answer->symbol = symbol;
	return records;
}

static void show(struct session *session, const struct symbolizer_answer *answer,
		 const char *failure)
{
	if (session->options.style != SYMBOLIZER_JSON) {
		if (failure)
			report_failure(EXIT_NO_ANSWER, "%s", failure);
		symbolizer_print_text(answer);
	} else if (session->list) {
		array_add(session->list, symbolizer_record(answer, failure));
	} else {
		symbolizer_print_json(symbolizer_record(answer, failure),
				      session->options.is_pretty);
	}
}

static void answer_query(struct session *session, const char *query)
{
	/* perf and faddr2line know the end of an answer by this echo, which LLVM 18 dropped. */
	if (session->options.style == SYMBOLIZER_GNU && strcmp(query, ",") == 0) {
		print_line(",");
		return;
	}
	AUTO_FREE char *text = new_text("%s", query);
	struct symbolizer_request request = {0};
	struct symbolizer_answer answer = {&session->options, &request, &(struct dwfind_records){0},
					   NULL};
	const char *fault = parse_request(&session->options, text, &request);
	if (fault) {
		if (query[strspn(query, BLANKS)])
			report_failure(EXIT_NO_ANSWER, "cannot answer '%s': %s", query, fault);
		request = (struct symbolizer_request){.module = *query ? request.module : NULL};
		show(session, &answer, NULL);
		return;
	}
	bool is_new;
	const struct module *module =
		module_of(session, request.module, request.is_build_id, &is_new);
	struct dwfind_records *records = module->error ? NULL : look_up(module->target, &answer);
	show(session, &answer,
	     module->error && is_new ? dwfind_error_message(module->error) : NULL);
	dwfind_records_free(records);
}

static bool answer_lines(void *data, char **lines, size_t count)
{
	for (size_t i = 0; i < count; i++)
		answer_query(data, lines[i]);
	return true;
}

static bool opens_named_file(struct session *session)
{
	const struct symbolizer_options *options = &session->options;
	bool is_new;
	const struct module *module = module_of(session, options->path, false, &is_new);
	if (!module->error)
		return true;
	struct symbolizer_request request = {.module = options->path, .has_address = true};
	struct symbolizer_answer answer = {options, &request, NULL, NULL};
	const char *failure = dwfind_error_message(module->error);
	if (options->style == SYMBOLIZER_JSON)
		show(session, &answer, failure);
	else
		report_failure(EXIT_NO_ANSWER, "%s", failure);
	return false;
}

static bool answer_all(struct session *session)
{
	const struct symbolizer_options *options = &session->options;
	if (options->path && options->build_id)
		tool_fails("--obj and --build-id both name the file; give one");
	if (options->path && !opens_named_file(session))
		return false;
	if (options->queries.count == 0)
		return read_lines("-", answer_lines, session) == EXIT_ANSWERED;
	if (options->style == SYMBOLIZER_JSON)
		session->list = allocated(json_object_new_array());
	for (size_t i = 0; i < options->queries.count; i++)
		answer_query(session, options->queries.items[i]);
	if (session->list)
		symbolizer_print_json(session->list, options->is_pretty);
	return true;
}

/* The environment `variable` holds options, which those of the command line override. */
static int run(struct session *session, const char *variable, char **argv)
{
	char **preset = buildargv(getenv(variable));
	if (preset)
		symbolizer_parse_options(session->context, preset, &session->options);
	symbolizer_parse_options(session->context, argv + 1, &session->options);
	bool has_answered = answer_all(session);
	for (struct module *module; (module = session->modules); free(module)) {
		session->modules = module->next;
		dwfind_target_close(module->target);
		dwfind_error_free(module->error);
		free(module->name);
	}
	free(session->options.queries.items);
	freeargv(preset);
	return has_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_llvm_symbolizer(struct dwfind_context *context, int argc, char **argv)
{
	(void)argc;
	struct session session = {
		.context = context,
		.options = {.names = NAMES_LINKAGE,
			    .untags = true,
			    .demangles = true,
			    .with_inlines = true},
	};
	return run(&session, "LLVM_SYMBOLIZER_OPTS", argv);
}

int run_llvm_addr2line(struct dwfind_context *context, int argc, char **argv)
{
	(void)argc;
	struct session session = {.context = context,
				  .options = {.style = SYMBOLIZER_GNU, .reads_hex = true}};
	return run(&session, "LLVM_ADDR2LINE_OPTS", argv);
}
