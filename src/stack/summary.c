#include "stack/summary.h"

#include "base/path.h"
#include "base/text.h"

#include <inttypes.h>
#include <sys/stat.h>

enum {
	MAX_WARNINGS = 3,
	MAX_NAMES = 3,
};

struct trouble {
	enum dwfind_stack_reason reason;
	const struct module *module; /* NULL where no file is to blame. */
	struct trouble_count count;
	size_t order;
};

typedef VECTOR(struct trouble) trouble_list;

static int compare_troubles(const void *left, const void *right)
{
	const struct trouble *a = left, *b = right;
	return a->count.stacks != b->count.stacks ? ORDER(b->count.stacks, a->count.stacks)
						  : ORDER(a->order, b->order);
}

static struct dwfind_error *collect(trouble_list *list, const struct module *module,
				    const struct trouble_count *counts)
{
	for (enum dwfind_stack_reason reason = 0; reason < (int)STACK_REASONS; reason++) {
		/* Where a recorded chain ends, or tail calls are in doubt, nothing is wrong. */
		if (counts[reason].stacks && reason != DWFIND_STACK_CHAIN_ENDED &&
		    reason != DWFIND_STACK_TAIL_CALLS)
			TRY(VECTOR_PUSH(list, (struct trouble){reason, module, counts[reason],
							       list->count}));
	}
	return NULL;
}

static void explain_file(struct text *text, const struct trouble *trouble)
{
	bool all_stop = trouble->count.stopped == trouble->count.stacks;
	bool is_one = trouble->count.stacks == 1;
	const char *verb = all_stop ? (is_one ? "stops in" : "stop in")
				    : (is_one ? "runs through" : "run through");
	text_printf(text, "%s %s", verb, trouble->module->path);
	if (trouble->reason == DWFIND_STACK_MISSING_FILE) {
		const char *cause = dwfind_error_message(trouble->module->error);
		text_printf(text, ": %.*s", (int)strcspn(cause, "\n"), cause);
		return;
	}
	text_append(text, trouble->reason == DWFIND_STACK_NO_CFI ? ", at code that has no CFI"
								 : ", at code whose CFI is wrong");
	if (!all_stop)
		text_append(text, "; frame pointers led on, which may pass over callers");
}

static const char *explanation(enum dwfind_stack_reason reason, const struct trace *trace)
{
	switch (reason) {
	case DWFIND_STACK_EXHAUSTED:
		if (trace->places.modules.process)
			return "led to memory that was not copied while the process was stopped";
		if (trace->is_of_core)
			return "led to memory that the core lacks";
		return "ran past the saved stack memory; for more, use `perf record --call-graph "
		       "dwarf,65528`";
	case DWFIND_STACK_MISSING_REGISTER:
		return "stopped at a rule that needs a register which was not saved";
	case DWFIND_STACK_UNMAPPED:
		return "reached an address where no code is known to be mapped";
	case DWFIND_STACK_TOO_DEEP:
		return "reached the limit on depth";
	case DWFIND_STACK_NO_FRAME_POINTER:
		return "may lack the caller of code with no frame pointer; use `perf record "
		       "--call-graph dwarf`";
	default:
		return "stopped at code with no usable CFI";
	}
}

static void report_trouble(const struct trace *trace, const struct trouble *trouble,
			   enum dwfind_message_level level)
{
	AUTO_TEXT struct text text = {0};
	text_printf(&text, "%" PRIu64 " stack%s ", trouble->count.stacks,
		    plural(trouble->count.stacks));
	if (trouble->module)
		explain_file(&text, trouble);
	else
		text_append(&text, explanation(trouble->reason, trace));
	const struct dwfind_remedy *remedy =
		trouble->module && trouble->reason == DWFIND_STACK_MISSING_FILE
			? dwfind_error_remedies(trouble->module->error)
			: NULL;
	context_suggest(trace->places.modules.context, level, remedy, "%s", text_string(&text));
}

static void add_name(struct text *names, size_t index, const struct module *module)
{
	if (index < MAX_NAMES)
		text_printf(names, "%s%s", index ? ", " : "", path_last_component(module->path));
}

/* Whether there are any. */
static bool end_names(struct text *names, size_t count)
{
	if (count > MAX_NAMES)
		text_printf(names, " and %zu more", count - MAX_NAMES);
	return count > 0;
}

static void report_missing_debuginfo(const struct modules *modules)
{
	AUTO_TEXT struct text names = {0};
	size_t count = 0;
	VECTOR_FOREACH(item, &modules->all) {
		const struct module *module = *item;
		/* The vDSO has no debuginfo for anyone to install. */
		if (!module->debuginfo_problem || module->kind == MODULE_VDSO)
			continue;
		context_suggest(modules->context, DWFIND_MESSAGE_DETAIL,
				dwfind_error_remedies(module->debuginfo_problem), "%s",
				dwfind_error_message(module->debuginfo_problem));
		add_name(&names, count++, module);
	}
	if (end_names(&names, count))
		context_suggest(modules->context, DWFIND_MESSAGE_WARNING, REMEDY(SEE_DETAILS, NULL),
				"frames in %s lack source lines, for want of debuginfo",
				text_string(&names));
}

static void report_unnamed_code(const struct modules *modules)
{
	bool was_met = false;
	const struct module *absent = NULL;
	VECTOR_FOREACH(item, &modules->all) {
		const struct module *module = *item;
		if (module->kind != MODULE_ANONYMOUS || module->jit.names.count)
			continue;
		was_met |= module->troubles[DWFIND_STACK_NO_CFI].stacks > 0;
		if (module->was_opened && !absent)
			absent = module;
	}
	if (was_met && absent)
		context_note(
			modules->context,
			"code in anonymous memory has no names without a map such as %s, which "
			"`node --perf-basic-prof` and other runtimes write",
			absent->path);
}

/* With no build ID to check, a later time is the one sign that a file was rebuilt. */
static void report_newer_files(const struct modules *modules, int input)
{
	struct stat recorded, file;
	if (fstat(input, &recorded) != 0 || !S_ISREG(recorded.st_mode))
		return;
	AUTO_TEXT struct text names = {0};
	size_t count = 0;
	VECTOR_FOREACH(item, &modules->all) {
		const struct module *module = *item;
		if (module->kind == MODULE_FILE && module->image && !module->build_id.size &&
		    stat(image_path(module->image), &file) == 0 &&
		    file.st_mtime > recorded.st_mtime)
			add_name(&names, count++, module);
	}
	if (end_names(&names, count))
		context_warn(modules->context,
			     "frames in %s may be wrong: the input has no build ID to check, and "
			     "is the older file",
			     text_string(&names));
}

struct dwfind_error *summarize_troubles(const struct trace *trace, int input)
{
	const struct modules *modules = &trace->places.modules;
	AUTO_VECTOR trouble_list list = {0};
	TRY(collect(&list, NULL, trace->troubles));
	VECTOR_FOREACH(module, &modules->all)
		TRY(collect(&list, *module, (*module)->troubles));
	VECTOR_SORT(&list, compare_troubles);

	size_t shown = list.count > MAX_WARNINGS ? MAX_WARNINGS - 1 : list.count;
	for (size_t i = 0; i < list.count; i++)
		report_trouble(trace, &list.items[i],
			       i < shown ? DWFIND_MESSAGE_WARNING : DWFIND_MESSAGE_DETAIL);
	if (shown < list.count)
		context_suggest(modules->context, DWFIND_MESSAGE_WARNING, REMEDY(SEE_DETAILS, NULL),
				"%zu rarer kinds of trouble were met", list.count - shown);
	report_missing_debuginfo(modules);
	report_unnamed_code(modules);
	report_newer_files(modules, input);
	return NULL;
}
