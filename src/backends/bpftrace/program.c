/* The same probe as a bpftrace program, translated from its tracefs fetches. */
#include "probe/plan.h"

#include "probe/names.h"

#include <elf.h>
#include <inttypes.h>

/* Of BPF's 512 bytes of stack, what one printf may take for its values. */
enum {
	PRINTF_BUDGET = 160,
	STRING_COST = 64,
	NUMBER_COST = 16,
};

/* A printf under construction. One for a hit keeps the lines of several CPUs apart. */
struct printout {
	struct text format;
	struct text values;
	size_t cost;
};

struct writer {
	struct image *image;
	const struct arch *arch;
	const struct planned_event *event;
	const struct planned_site *site;
	const struct dwfind_definition *definition;
	struct text *text;
};

/* What bpftrace takes between the quotes of an attach point, and does not read as a wildcard. */
static bool is_quotable(const char *word)
{
	for (; *word; word++)
		if (*word <= ' ' || *word > '~' || strchr("\"\\*?[]{},:$", *word))
			return false;
	return true;
}

static struct dwfind_error *refuse_place(const struct writer *writer, const char *reason)
{
	return error_new(DWFIND_ERROR_REFUSED,
			 "bpftrace cannot attach at %s: %s\nUse --format=tracefs",
			 writer->site->label, reason);
}

static struct dwfind_error *has_one_bearer(const struct writer *writer, bool *result)
{
	const struct symbol *symbol = writer->site->site->symbol;
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols(writer->image, &symbols));
	if (symbol && is_quotable(symbol->name))
		TRY(symbols_named(symbols, symbol->name, &found));
	*result = found.count > 0;
	VECTOR_FOREACH(bearer, &found)
		*result &= (*bearer)->address == symbol->address;
	return NULL;
}

static struct dwfind_error *write_kprobe(const struct writer *writer, bool is_nameable)
{
	const struct dwfind_site *site = writer->definition->site;
	if (!is_nameable)
		return refuse_place(writer, "it needs a symbol whose name is unique");
	text_printf(writer->text, "%s:\"%s\"",
		    writer->definition->is_return ? "kretprobe" : "kprobe", site->symbol);
	if (site->offset)
		text_printf(writer->text, "+%" PRIu64, site->offset);
	return NULL;
}

static struct dwfind_error *write_uprobe(const struct writer *writer, bool is_nameable)
{
	const struct site *site = writer->site->site;
	const char *path = image_probe_path(writer->image);
	if (!is_quotable(path))
		return refuse_place(writer, "it cannot take the path of the file");
	if (site->marker) {
		if (!name_is_valid(site->marker->provider) || !name_is_valid(site->marker->name))
			return refuse_place(writer, "it cannot take the name of the marker");
		text_printf(writer->text, "usdt:\"%s\":%s:%s", path, site->marker->provider,
			    site->marker->name);
		return NULL;
	}

	text_printf(writer->text,
		    "%s:\"%s\":", writer->definition->is_return ? "uretprobe" : "uprobe", path);
	if (is_nameable && site->shown.offset == 0)
		text_printf(writer->text, "\"%s\"", site->shown.symbol);
	else
		text_printf(writer->text, "0x%" PRIx64, site->address);
	if (site->shown.offset)
		context_warn(
			image_context(writer->image),
			"a site of %s is inside a function, where bpftrace 0.17 refuses a uprobe; "
			"use a later one, or --format=tracefs",
			writer->definition->event);
	return NULL;
}

/* bpftrace numbers the registers of arm64 and ppc64 as r0, r1 and so on. */
static void write_register(const struct writer *writer, const char *name, int length)
{
	const char *prefix = writer->arch->elf_machine == EM_AARCH64 ? "x"
			     : writer->arch->elf_machine == EM_PPC64 ? "gpr"
								     : "r";
	int skipped = starts_with(name, prefix) ? (int)strlen(prefix) : 0;
	text_printf(writer->text, "reg(\"%s%.*s\")", skipped ? "r" : "", length - skipped,
		    name + skipped);
}

static void write_stack_pointer(const struct writer *writer)
{
	const char *name =
		arch_register(writer->arch, (uint64_t)writer->arch->stack_pointer)->tracefs;
	write_register(writer, name + 1, (int)strlen(name + 1));
}

static void write_offset(const struct writer *writer, int64_t offset)
{
	if (offset)
		text_printf(writer->text, " %c %" PRIu64, offset < 0 ? '-' : '+',
			    offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
}

static void open_address(const struct writer *writer, bool is_user)
{
	text_append(writer->text, is_user || writer->definition->is_uprobe ? "uptr(" : "kptr(");
}

static void write_base(const struct writer *writer, const struct fetch *fetch)
{
	struct text *text = writer->text;
	switch (fetch->base) {
	case FETCH_REGISTER:
		write_register(writer, fetch->name, fetch->name_length);
		break;
	case FETCH_RETVAL:
		text_append(text, "retval");
		break;
	case FETCH_STACK:
		write_stack_pointer(writer);
		break;
	case FETCH_STACK_SLOT:
		text_printf(text, "*(uint%u *)", 8U * writer->arch->address_size);
		open_address(writer, false);
		write_stack_pointer(writer);
		text_printf(text, " + %" PRIu64 ")", fetch->number * writer->arch->address_size);
		break;
	case FETCH_ARGUMENT:
		text_printf(text, "arg%" PRIu64, fetch->number - 1);
		break;
	case FETCH_SYMBOL:
		text_printf(text, "kaddr(\"%.*s\")", fetch->name_length, fetch->name);
		write_offset(writer, (int64_t)fetch->number);
		break;
	default:
		text_printf(text, "0x%" PRIx64, fetch->number);
	}
}

/* The address that the last load reads, `extra` bytes on. */
static void write_address(const struct writer *writer, const struct fetch *fetch, uint64_t extra,
			  bool is_user)
{
	size_t last = fetch->load_count - 1;
	open_address(writer, is_user || fetch->loads[last].is_user);
	for (size_t load = last; load-- > 0;) {
		text_printf(writer->text, "*(uint%u *)", 8U * writer->arch->address_size);
		open_address(writer, fetch->loads[load].is_user);
	}
	write_base(writer, fetch);
	for (size_t load = 0; load <= last; load++) {
		uint64_t offset = (uint64_t)fetch->loads[load].offset + (load == last ? extra : 0);
		write_offset(writer, (int64_t)offset);
		text_append(writer->text, ")");
	}
}

static void write_number(const struct writer *writer, const struct fetch *fetch,
			 struct fetch_type type, unsigned element)
{
	unsigned bits = type.bits ? type.bits : 8U * writer->arch->address_size;
	const char *sign = type.format == FORMAT_SIGNED ? "" : "u";
	if (fetch->load_count == 0) {
		text_printf(writer->text, "(%sint%u)(", sign, bits);
		write_base(writer, fetch);
		text_append(writer->text, ")");
	} else {
		text_printf(writer->text, "*(%sint%u *)", sign, bits);
		write_address(writer, fetch, element * bits / 8, false);
	}
}

static void write_string(const struct writer *writer, const struct fetch *fetch,
			 struct fetch_type type, unsigned element)
{
	bool is_user = type.format == FORMAT_USER_STRING;
	text_append(writer->text, "str(");
	if (type.count) {
		open_address(writer, is_user);
		write_number(writer, fetch, (struct fetch_type){0}, element);
		text_append(writer->text, ")");
	} else {
		write_address(writer, fetch, 0, is_user);
	}
	text_append(writer->text, ")");
}

static void write_element(const struct writer *writer, const struct fetch *fetch,
			  struct fetch_type type, unsigned element)
{
	struct text *text = writer->text;
	if (fetch->base == FETCH_COMM) {
		text_append(text, "comm");
	} else if (fetch->base == FETCH_TEXT) {
		text_printf(text, "\"%.*s\"", fetch->name_length, fetch->name);
	} else if (fetch_type_is_string(type)) {
		write_string(writer, fetch, type, element);
	} else if (type.format == FORMAT_BIT_FIELD) {
		text_append(text, "((uint64)(");
		write_number(writer, fetch, type, element);
		text_printf(text, ") >> %u) & 0x%" PRIx64, type.shift,
			    UINT64_MAX >> (64 - type.width));
	} else {
		if (type.format >= FORMAT_SYMBOL)
			text_append(text, writer->definition->is_uprobe ? "usym(" : "ksym(");
		write_number(writer, fetch, type, element);
		text_append(text, type.format >= FORMAT_SYMBOL ? ")" : "");
	}
}

static const char *conversion_for(const struct fetch *fetch, struct fetch_type type)
{
	if (fetch->base == FETCH_COMM || fetch->base == FETCH_TEXT || fetch_type_is_string(type))
		return "\\\"%s\\\"";
	if (type.format >= FORMAT_SYMBOL)
		return "%s";
	if (type.format == FORMAT_SIGNED)
		return type.bits == 64 ? "%ld" : "%d";
	return type.format == FORMAT_HEX || type.format == FORMAT_DEFAULT ? "0x%lx" : "%lu";
}

static void end_printf(const struct writer *writer, struct printout *printout)
{
	text_printf(writer->text, "\tprintf(\"%s\"%s);\n", text_string(&printout->format),
		    text_string(&printout->values));
	writer->text->failed |= printout->format.failed || printout->values.failed;
	printout->format.bytes.count = printout->values.bytes.count = printout->cost = 0;
}

static void print_element(const struct writer *writer, const struct fetch *fetch,
			  struct fetch_type type, unsigned element, struct printout *printout)
{
	const char *conversion = conversion_for(fetch, type);
	size_t cost = strstr(conversion, "%s") ? STRING_COST : NUMBER_COST;
	if (printout->cost + cost > PRINTF_BUDGET)
		end_printf(writer, printout);
	printout->cost += cost;
	text_append(&printout->format, conversion);
	struct writer values = *writer;
	values.text = &printout->values;
	text_append(values.text, ",\n\t\t");
	write_element(&values, fetch, type, element);
}

static struct dwfind_error *print_argument(const struct writer *writer,
					   const struct dwfind_argument *argument, bool is_operand,
					   struct printout *printout)
{
	struct fetch fetch;
	struct fetch_type type = {0};
	if (argument->missing && !is_operand) {
		text_append(&printout->format, "?");
		return NULL;
	}
	if (!fetch_parse(argument->fetch, &fetch) || fetch.base == FETCH_FILE_OFFSET ||
	    (argument->type && !fetch_type_parse(argument->type, &type)) || !writer->arch)
		return error_new(DWFIND_ERROR_REFUSED, "bpftrace has no form for '%s'",
				 argument->fetch);
	/* One clause covers all the places of a marker, so bpftrace has to find the operands. */
	if (is_operand)
		fetch = (struct fetch){
			.base = FETCH_ARGUMENT,
			.number = strtoull(argument->expression + strlen("arg"), NULL, 10)};
	if (!type.count)
		print_element(writer, &fetch, type, 0, printout);
	for (unsigned element = 0; element < type.count; element++) {
		text_append(&printout->format, element ? "," : "{");
		print_element(writer, &fetch, type, element, printout);
	}
	text_append(&printout->format, type.count ? "}" : "");
	return NULL;
}

static void printout_release(struct printout *printout)
{
	text_release(&printout->format);
	text_release(&printout->values);
}

static struct dwfind_error *write_clause(const struct writer *writer)
{
	bool is_nameable;
	TRY(has_one_bearer(writer, &is_nameable));
	TRY(writer->definition->is_uprobe ? write_uprobe(writer, is_nameable)
					  : write_kprobe(writer, is_nameable));
	text_append(writer->text, "\n{\n");
	CLEANUP(printout_release) struct printout printout = {0};
	text_printf(&printout.format, "%s:", writer->definition->event);
	const struct dwfind_argument *argument = writer->definition->arguments;
	size_t position = 0;
	VECTOR_FOREACH(column, &writer->event->columns) {
		if (column->is_left_out)
			continue;
		position++;
		if (argument->name)
			text_printf(&printout.format, " %s=", argument->name);
		else
			text_printf(&printout.format, " arg%zu=", position);
		TRY(print_argument(writer, argument, !column->model.request, &printout));
		argument = argument->next;
	}
	text_append(&printout.format, "\\n");
	end_printf(writer, &printout);
	text_append(writer->text, "}\n");
	return NULL;
}

struct dwfind_error *dwfind_probe_to_bpftrace(const struct dwfind_probe *probe, char **program)
{
	const struct plan *plan = probe_plan(probe);
	AUTO_TEXT struct text text = {0};
	struct writer writer = {plan->set.image, image_arch(plan->set.image), .text = &text};
	const struct dwfind_definition *const *definition = probe->items;
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(site, &event->sites) {
			writer.event = event;
			writer.site = *site;
			writer.definition = *definition++;
			if (!(*site)->site->marker || site == event->sites.items)
				TRY(write_clause(&writer));
			else if (plan->request.argument_count || plan->request.event)
				return refuse_place(&writer,
						    "one clause covers all the places of a marker, "
						    "so it takes no name or arguments of your own");
		}
	}
	TRY_ALLOC(*program = text.failed ? NULL : strdup(text_string(&text)));
	return NULL;
}
