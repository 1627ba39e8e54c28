/* These follow kernel/kprobes.c and kernel/trace/trace_kprobe.c of Linux 6.1 to 7.2. */
#include "kernel/kernel_rules.h"

#include "base/symbol_spelling.h"
#include "base/text.h"
#include "code/kernel_tables.h"
#include "kernel/instruction_rules.h"
#include "kernel/running_lists.h"

#include <ctype.h>
#include <inttypes.h>

enum {
	MAX_KALLSYMS_NAME = 127, /* Before Linux 6.1. */
};

/* A function as kallsyms sees it: from one symbol of any kind up to the next. */
struct kernel_function {
	const struct symbol *symbol;
	struct range extent;
	enum listed is_traceable;
	enum listed is_blacklisted;
};

struct judgement {
	struct image *image;
	const struct kernel_tables *tables;
	const struct section *section;
	uint64_t address;
	struct kernel_function function;
	/* For NAME.cold or NAME.part.0, the first NAME, which the kernel also looks at. */
	struct kernel_function parent;
};

static const char *const area_refusals[AREA_COUNT] = {
	[AREA_NOINSTR] = "it is noinstr code, which must run with no tracing",
	[AREA_KPROBES] = "it is marked __kprobes, so it is on the kprobe blacklist",
	[AREA_ENTRY] = "it is entry code, which is on the kprobe blacklist",
	[AREA_IRQ_ENTRY] = "it is interrupt entry code, which is on the kprobe blacklist",
	[AREA_IDENTITY_MAPPED] = "it is identity-mapped code, which is on the kprobe blacklist",
	[AREA_HYPERVISOR] = "it is hypervisor code, which is on the kprobe blacklist",
	[AREA_HYPERVISOR_IDENTITY_MAPPED] =
		"it is hypervisor code, which is on the kprobe blacklist",
};

static const char *const place_refusals[TABLE_COUNT] = {
	[TABLE_JUMP_LABELS] = "it is a jump label, which the kernel rewrites as it runs",
	[TABLE_STATIC_CALLS] = "it is a static call, which the kernel rewrites as it runs",
	[TABLE_BUGS] = "it is the trap of a BUG() or a WARN()",
};

static struct kernel_function function_at(const struct judgement *judgement, uint64_t address)
{
	const struct section *section = image_section_at(judgement->image, address);
	struct symbol_span code = symbols_in_code(judgement->tables->symbols);
	size_t next = PARTITION_POINT(i, code.count, code.items[i].address <= address);
	if (!section || next == 0 || code.items[next - 1].address < section->address)
		return (struct kernel_function){0};

	struct range extent = {code.items[next - 1].address, section->address + section->size};
	if (next < code.count && code.items[next].address < extent.high)
		extent.high = code.items[next].address;
	size_t best = PARTITION_POINT(i, next, code.items[i].address < extent.low);
	return (struct kernel_function){.symbol = &code.items[best], .extent = extent};
}

static struct dwfind_error *find_parent(struct judgement *judgement)
{
	const char *name = judgement->function.symbol->name;
	const char *suffix = strchr(name, '.');
	if (!suffix)
		return NULL;
	AUTO_FREE char *stem = strndup(name, (size_t)(suffix - name));
	TRY_ALLOC(stem);
	AUTO_VECTOR symbol_list found = {0};
	TRY(symbols_named(judgement->tables->symbols, stem, &found));
	if (found.count)
		judgement->parent = function_at(judgement, found.items[0]->address);
	return NULL;
}

static struct dwfind_error *consult(const struct judgement *judgement, enum kernel_table table,
				    enum running_list list, const struct kernel_function *function,
				    enum listed *listed)
{
	const struct address_set *places = &judgement->tables->places[table];
	if (places->addresses.count == 0)
		return running_list_has(judgement->image, list, function->symbol, listed);
	*listed = address_set_find(places, function->extent.low, function->extent.high) ? LISTED_YES
											: LISTED_NO;
	return NULL;
}

static struct dwfind_error *consult_lists(const struct judgement *judgement,
					  struct kernel_function *function)
{
	if (!function->symbol)
		return NULL;
	TRY(consult(judgement, TABLE_BLACKLIST, LIST_BLACKLIST, function,
		    &function->is_blacklisted));
	return consult(judgement, TABLE_FTRACE, LIST_TRACEABLE, function, &function->is_traceable);
}

static bool is_init(const struct section *section)
{
	return starts_with(section->name, ".init");
}

static const char *section_refusal(const struct judgement *judgement)
{
	const struct section *section = judgement->section;
	struct range text = judgement->tables->areas[AREA_TEXT];
	if (!section || !section->is_code)
		return "it is not code";
	if (image_kind(judgement->image) == IMAGE_MODULE)
		return NULL;
	if (is_init(section))
		return "it is __init code, which the kernel frees after boot";
	if (starts_with(section->name, ".exit"))
		return "it is __exit code, which never runs when built in";
	if (text.high && !range_holds(text, judgement->address))
		return "it lies outside the kernel's text, from _stext to _etext";
	return NULL;
}

static const char *blacklist_refusal(const struct judgement *judgement,
				     struct kernel_function function)
{
	for (enum kernel_area area = 0; area < AREA_COUNT; area++)
		if (area_refusals[area] &&
		    range_holds(judgement->tables->areas[area], function.extent.low))
			return area_refusals[area];
	if (function.is_blacklisted == LISTED_YES)
		return "it is on the kprobe blacklist (NOKPROBE_SYMBOL)";
	return NULL;
}

static const char *function_refusal(const struct judgement *judgement)
{
	const char *name = judgement->function.symbol->name;
	const char *refusal = blacklist_refusal(judgement, judgement->function);
	if (refusal)
		return refusal;
	if (judgement->parent.symbol && blacklist_refusal(judgement, judgement->parent))
		return "it bears the name of a function that is on the kprobe blacklist";
	if (is_padding_symbol(name))
		return "it is the padding before a function";
	if (judgement->function.is_traceable == LISTED_NO &&
	    judgement->parent.is_traceable != LISTED_YES)
		return "it is notrace code or assembly, which takes no kprobe event unless the "
		       "kernel has CONFIG_KPROBE_EVENTS_ON_NOTRACE";
	return NULL;
}

static const char *return_refusal(const struct judgement *judgement)
{
	const struct arch *arch = image_arch(judgement->image);
	const char *name = judgement->function.symbol->name;
	if (!kernel_sees_entry(judgement->image, judgement->function.extent.low,
			       judgement->address) ||
	    is_cold_symbol(name))
		return "a return probe must be at the entry of a function";
	if (arch && arch_is_x86(arch) && strcmp(name, "__switch_to") == 0)
		return "it returns in another task, so the kernel allows no return probe on it";
	return NULL;
}

static const char *place_refusal(const struct judgement *judgement)
{
	for (enum kernel_table table = 0; table < TABLE_COUNT; table++)
		if (place_refusals[table] &&
		    address_set_has(&judgement->tables->places[table], judgement->address))
			return place_refusals[table];
	return NULL;
}

bool name_is_plain_symbol(const char *name)
{
	const char *end = name;
	while ((isascii(*end) && isalnum((unsigned char)*end)) || *end == '_' || *end == '.')
		end++;
	return end > name && *end == '\0';
}

/* Whether kallsyms keeps the name, and tracefs reads it as a name and nothing else. */
static bool is_plain_name(const char *name)
{
	return name_is_plain_symbol(name) && strlen(name) <= MAX_KALLSYMS_NAME;
}

/* How far a symbol's name can stand for it. Later is better. */
enum naming {
	NAMING_NONE,
	NAMING_FIRST_BEARER, /* In a module, older kernels take the first in the symbol table. */
	NAMING_UNIQUE,
};

static struct dwfind_error *judge_name(const struct judgement *judgement,
				       const struct symbol *symbol, enum naming *naming)
{
	const char *name = symbol->name;
	AUTO_VECTOR symbol_list found = {0};
	if (is_plain_name(name) && name[0] != '.' && !isdigit((unsigned char)name[0]))
		TRY(symbols_named(judgement->tables->symbols, name, &found));

	/* Within a section, local symbols are in the order of their addresses, and come first. */
	bool is_first = image_kind(judgement->image) == IMAGE_MODULE && found.count > 1 &&
			found.items[0]->address == symbol->address && !symbol->is_global;
	VECTOR_FOREACH(bearer, &found)
		if (image_section_at(judgement->image, (*bearer)->address) != judgement->section)
			is_first = false;
	*naming = found.count == 1 ? NAMING_UNIQUE : is_first ? NAMING_FIRST_BEARER : NAMING_NONE;
	return NULL;
}

/* The symbol to count from, or NULL. A module's sections are loaded apart, so it stays in one. */
static struct dwfind_error *choose_anchor(const struct judgement *judgement,
					  const struct symbol *holder, const struct symbol **anchor,
					  enum naming *best)
{
	enum naming naming;
	*best = NAMING_NONE;
	*anchor = holder ? holder : judgement->function.symbol;
	TRY(judge_name(judgement, *anchor, &naming));
	if (naming == NAMING_UNIQUE)
		return NULL;
	*anchor = judgement->tables->origin;
	if (*anchor && (*anchor)->address <= judgement->address)
		return NULL;

	*anchor = NULL;
	struct symbol_span code = symbols_in_code(judgement->tables->symbols);
	size_t count = PARTITION_POINT(i, code.count, code.items[i].address <= judgement->address);
	while (*best != NAMING_UNIQUE && count > 0 &&
	       code.items[count - 1].address >= judgement->section->address) {
		TRY(judge_name(judgement, &code.items[--count], &naming));
		if (naming > *best) {
			*best = naming;
			*anchor = &code.items[count];
		}
	}
	return NULL;
}

static struct dwfind_error *write_place(const struct judgement *judgement,
					const struct symbol *holder, struct arena *arena,
					struct kernel_verdict *verdict)
{
	bool is_module = image_kind(judgement->image) == IMAGE_MODULE;
	const char *module = is_module ? image_module_name(judgement->image) : "";
	const struct symbol *anchor;
	enum naming naming;
	TRY(choose_anchor(judgement, holder, &anchor, &naming));
	if (naming == NAMING_FIRST_BEARER && !verdict->warning)
		verdict->warning =
			"the module has that name twice, and no unique one comes before; Linux "
			"6.1 takes the first, but 6.12 refuses it";
	if (!anchor)
		verdict->refusal = "neither its symbol nor any before it has a unique name that "
				   "tracefs can take";
	else if (is_module && !(module && is_plain_name(module)))
		verdict->refusal = "tracefs cannot take the name of its module";
	else
		TRY_ALLOC(verdict->place = arena_printf(arena, "%s%s%s+%" PRIu64, module,
							is_module ? ":" : "", anchor->name,
							judgement->address - anchor->address));
	return NULL;
}

static const char *warning_for(const struct judgement *judgement)
{
	if (image_is_plain_object(judgement->image))
		return "the file is an object file, and is taken for a kernel module; for a "
		       "uprobe, name the program that links it";
	if (is_init(judgement->section))
		return "it is __init code, so the probe must be added before the module is loaded";
	if (image_bytes_at(judgement->image, judgement->address).size > 0)
		return NULL;
	const struct kernel_function *function = &judgement->function;
	if (!image_is_stand_in(judgement->image) || judgement->address != function->extent.low)
		return "the file holds no code or tables, so the kernel may yet refuse the probe";
	if (!function->is_traceable)
		return "tracefs does not show which functions it can trace, so the kernel may yet "
		       "refuse the probe";
	return function->is_blacklisted ? NULL
					: "debugfs does not show the kprobe blacklist, so the "
					  "kernel may yet refuse the probe";
}

static struct dwfind_error *judge_function(struct image *image, uint64_t address,
					   struct judgement *judgement, const char **refusal)
{
	*judgement = (struct judgement){
		.image = image, .section = image_section_at(image, address), .address = address};
	TRY(image_kernel_tables(image, &judgement->tables));
	judgement->function = function_at(judgement, address);
	*refusal = section_refusal(judgement);
	if (!*refusal && !judgement->function.symbol)
		*refusal = "no symbol holds it, and the kernel needs one";
	if (*refusal)
		return NULL;
	TRY(find_parent(judgement));
	TRY(consult_lists(judgement, &judgement->function));
	TRY(consult_lists(judgement, &judgement->parent));
	*refusal = function_refusal(judgement);
	return NULL;
}

struct dwfind_error *kernel_function_refusal(struct image *image, uint64_t address,
					     const char **refusal)
{
	struct judgement judgement;
	return judge_function(image, address, &judgement, refusal);
}

struct dwfind_error *kernel_judge(struct image *image, uint64_t address,
				  const struct symbol *holder, bool is_return, struct arena *arena,
				  struct kernel_verdict *verdict)
{
	struct judgement judgement;
	*verdict = (struct kernel_verdict){0};
	TRY(judge_function(image, address, &judgement, &verdict->refusal));
	if (!verdict->refusal && is_return)
		verdict->refusal = return_refusal(&judgement);
	if (verdict->refusal)
		return NULL;

	struct instruction_verdict own;
	TRY(judge_instruction(image, judgement.function.extent.low, address, &own));
	verdict->refusal = place_refusal(&judgement) ?: own.refusal;
	verdict->blames_instruction = verdict->refusal;
	if (verdict->refusal)
		return NULL;
	verdict->warning = warning_for(&judgement) ?: own.warning;
	return write_place(&judgement, holder, arena, verdict);
}
