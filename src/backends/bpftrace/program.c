/* A plan as a bpftrace program. */
#include "backends/bpftrace/expression.h"
#include "backends/tracefs/definitions.h"
#include "probe/names.h"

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
	struct expression_writer expressions; /* It writes to `values`. */
	size_t cost;
};

struct writer {
	struct plan *plan;
	struct image *image;
	bool is_uprobe;
	bool is_return;
	enum dwfind_bpftrace_dialect dialect;
	const struct planned_event *event;
	const struct planned_site *site;
	struct text *text;
};

static const struct backend bpftrace_backend = {
	"bpftrace", "?", "?", bpftrace_record, .takes_lengths = true, .takes_branches = true};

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
	return error_suggest(error_new(DWFIND_ERROR_REFUSED, "bpftrace cannot attach at %s: %s",
				       writer->site->label, reason),
			     REMEDY(USE_TRACEFS, NULL));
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
	const struct dwfind_site *site = &writer->site->site->shown;
	if (!is_nameable)
		return refuse_place(writer, "it needs a symbol whose name is unique");
	const char *module =
		image_kind(writer->image) == IMAGE_MODULE ? image_module_name(writer->image) : NULL;
	bool is_old = writer->dialect == DWFIND_BPFTRACE_0_17;
	if (module && !name_is_plain_symbol(module))
		return refuse_place(writer, "it cannot take the name of the module");
	text_append(writer->text, writer->is_return ? "kretprobe:" : "kprobe:");
	/* 0.17 knows no modules, but hands what is in the quotes to the kernel, which does. */
	if (module)
		text_printf(writer->text, is_old ? "\"%s:%s\"" : "\"%s\":\"%s\"", module,
			    site->symbol);
	else
		text_printf(writer->text, "\"%s\"", site->symbol);
	if (site->offset)
		text_printf(writer->text, "+%" PRIu64, site->offset);
	if (!module || !is_old)
		return NULL;
	return caveat_suggest(site_caveats(&writer->plan->set, NULL), DWFIND_MESSAGE_NOTE,
			      REMEDY(USE_NEWER_BPFTRACE, NULL), "bpftrace-version",
			      "the module is named as bpftrace 0.17 takes it, with a needless "
			      "warning; 0.27 finds no such function");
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

	text_printf(writer->text, "%s:\"%s\":", writer->is_return ? "uretprobe" : "uprobe", path);
	if (is_nameable && site->shown.offset == 0)
		text_printf(writer->text, "\"%s\"", site->shown.symbol);
	else
		text_printf(writer->text, "0x%" PRIx64, site->address);
	if (site->shown.offset == 0 || writer->dialect != DWFIND_BPFTRACE_0_17)
		return NULL;
	return caveat_suggest(site_caveats(&writer->plan->set, NULL), DWFIND_MESSAGE_NOTE,
			      REMEDY(USE_TRACEFS, NULL), "bpftrace-version",
			      "a site of %s is inside a function, where bpftrace 0.27 takes a "
			      "uprobe but Debian 12's 0.17 does not",
			      writer->event->name);
}

/* The tree of one element of an array that is read in place, or of the string that it leads to. */
static const struct dwfind_term *element_of(const struct term_maker *maker,
					    const struct dwfind_term *array, struct fetch_type type,
					    unsigned index)
{
	unsigned bits = type.bits ?: word_bits(maker->arch);
	const struct dwfind_term *element = term_load(
		maker, term_add(maker, array->operands[0], index * bits / 8), bits, array->is_user);
	type.count = 0;
	return fetch_type_is_string(type) ? term_load(maker, element, 0, false)
					  : fetch_type_apply(maker, &type, element);
}

static void write_element(struct expression_writer *writer, const struct dwfind_term *term,
			  struct fetch_type type, const struct dwfind_term *length)
{
	if (term->kind == DWFIND_TERM_COMMAND) {
		text_append(writer->text, "comm");
	} else if (term->kind == DWFIND_TERM_BYTES) {
		text_printf(writer->text, "\"%.*s\"", (int)(term->bits / 8), term->bytes);
	} else if (fetch_type_is_string(type)) {
		struct dwfind_term place = *term;
		place.is_user |= type.format == FORMAT_USER_STRING;
		bpftrace_write_string(writer, &place, length);
	} else {
		if (type.format >= FORMAT_SYMBOL)
			text_append(writer->text, writer->is_uprobe ? "usym(" : "ksym(");
		bpftrace_write_number(writer, term, type.bits ?: word_bits(writer->arch),
				      type.format == FORMAT_SIGNED);
		text_append(writer->text, type.format >= FORMAT_SYMBOL ? ")" : "");
	}
}

static const char *conversion_for(const struct dwfind_term *term, struct fetch_type type)
{
	if (term->kind == DWFIND_TERM_COMMAND || term->kind == DWFIND_TERM_BYTES ||
	    fetch_type_is_string(type))
		return "\\\"%s\\\"";
	if (type.format >= FORMAT_SYMBOL)
		return "%s";
	if (type.format == FORMAT_CHARACTER)
		return "'%c'";
	if (type.format == FORMAT_SIGNED)
		return type.bits == 64 ? "%ld" : "%d";
	return type.format == FORMAT_HEX || type.format == FORMAT_DEFAULT ? "0x%lx" : "%lu";
}

static void end_printf(const struct writer *writer, struct printout *printout)
{
	struct text *statements = &printout->expressions.statements;
	text_printf(writer->text, "%s\tprintf(\"%s\"%s);\n", text_string(statements),
		    text_string(&printout->format), text_string(&printout->values));
	writer->text->failed |=
		printout->format.failed || printout->values.failed || statements->failed;
	statements->bytes.count = 0;
	printout->format.bytes.count = printout->values.bytes.count = printout->cost = 0;
}

static struct dwfind_error *print_element(const struct writer *writer,
					  const struct dwfind_term *term, struct fetch_type type,
					  const struct dwfind_term *length,
					  struct printout *printout)
{
	if (term_is_missing(term))
		return term->number == LOSS_NO_MEMORY
			       ? error_no_memory()
			       : refuse_place(writer, "an argument is too long to write");
	const char *conversion = length ? "\\\"%r\\\"" : conversion_for(term, type);
	size_t cost = length || strstr(conversion, "%s") ? STRING_COST : NUMBER_COST;
	if (printout->cost + cost > PRINTF_BUDGET)
		end_printf(writer, printout);
	printout->cost += cost;
	text_append(&printout->format, conversion);
	text_append(&printout->values, ",\n\t\t");
	write_element(&printout->expressions, term, type, length);
	return NULL;
}

static struct dwfind_error *print_column(const struct writer *writer, const struct column *column,
					 struct printout *printout)
{
	const struct value *value = column_value(column, writer->site);
	struct fetch_type type = value->type;
	/* One clause covers all the places of a marker, so bpftrace has to find the operands. */
	if (!column->model.request) {
		struct dwfind_term operand = {
			.kind = DWFIND_TERM_ARGUMENT,
			.number = strtoull(column->model.expression + strlen("arg"), NULL, 10)};
		return print_element(writer, &operand, column->model.value.type, NULL, printout);
	}
	if (value->missing) {
		text_append(&printout->format, bpftrace_backend.filler);
		return NULL;
	}
	if (!type.count)
		return print_element(writer, value->reached, type, value->length, printout);
	for (unsigned index = 0; index < type.count; index++) {
		text_append(&printout->format, index ? "," : "{");
		TRY(print_element(
			writer,
			element_of(&writer->plan->source.maker, value->reached, type, index), type,
			NULL, printout));
	}
	text_append(&printout->format, "}");
	return NULL;
}

static void printout_release(struct printout *printout)
{
	text_release(&printout->format);
	text_release(&printout->values);
	expression_writer_release(&printout->expressions);
}

static struct dwfind_error *write_clause(const struct writer *writer)
{
	bool is_nameable;
	TRY(has_one_bearer(writer, &is_nameable));
	TRY(writer->is_uprobe ? write_uprobe(writer, is_nameable)
			      : write_kprobe(writer, is_nameable));
	CLEANUP(printout_release)
	struct printout printout = {.expressions = {image_arch(writer->image), writer->is_uprobe,
						    .text = writer->text}};
	if (writer->site->condition) {
		text_append(writer->text, "\n/");
		bpftrace_write_number(&printout.expressions, writer->site->condition, NUMBER_BITS,
				      false);
		text_append(writer->text, "/");
	}
	text_append(writer->text, "\n{\n");
	printout.expressions.text = &printout.values;
	text_printf(&printout.format, "%s:", writer->event->name);
	size_t position = 0;
	VECTOR_FOREACH(column, &writer->event->columns) {
		if (column->is_left_out)
			continue;
		position++;
		if (column->name)
			text_printf(&printout.format, " %s=", column->name);
		else
			text_printf(&printout.format, " arg%zu=", position);
		TRY(print_column(writer, column, &printout));
	}
	text_append(&printout.format, "\\n");
	end_printf(writer, &printout);
	text_append(writer->text, "}\n");
	return NULL;
}

static struct dwfind_error *write_program(struct plan *plan, enum dwfind_bpftrace_dialect dialect,
					  const char **program)
{
	AUTO_TEXT struct text text = {0};
	struct writer writer = {plan,
				plan->set.image,
				image_kind(plan->set.image) == IMAGE_PROGRAM,
				plan->request.point.kind == POINT_RETURN,
				dialect,
				.text = &text};
	VECTOR_FOREACH(event, &plan->events) {
		VECTOR_FOREACH(site, &event->sites) {
			writer.event = event;
			writer.site = *site;
			if (!(*site)->site->marker || site == event->sites.items)
				TRY(write_clause(&writer));
			else if (plan->request.argument_count || plan->request.event)
				return refuse_place(&writer,
						    "one clause covers all the places of a marker, "
						    "so it takes no name or arguments of your own");
		}
	}
	TRY_ALLOC(*program = text_finish(&text, &plan->arena));
	return NULL;
}

/* Each of thousands of sites may have a caveat of its own, so the list is not searched for repeats.
 */
static struct dwfind_error *gather_caveats(struct plan *plan)
{
	AUTO_MAP struct map seen = {0};
	const struct dwfind_note **end = &plan->set.caveats;
	for (; *end; end = (const struct dwfind_note **)&(*end)->next)
		TRY(map_put_string(&seen, (*end)->message, &seen));
	VECTOR_FOREACH(site, &plan->set.sites) {
		for (const struct dwfind_note *each = site->shown.caveats; each;
		     each = each->next) {
			if (map_get_string(&seen, each->message))
				continue;
			TRY(map_put_string(&seen, each->message, &seen));
			TRY(note_append(end, &plan->arena, each->code, each->message));
			end = (const struct dwfind_note **)&(*end)->next;
		}
	}
	return NULL;
}

struct bpftrace_result {
	struct dwfind_bpftrace shown;
	struct plan plan;
};

static struct dwfind_error *define(struct dwfind_target *target, const char *text,
				   const struct dwfind_site_options *options,
				   enum dwfind_bpftrace_dialect dialect,
				   struct bpftrace_result *result)
{
	struct plan *plan = &result->plan;
	TRY(plan_probe(target, text, options, &bpftrace_backend, plan));
	TRY(plan_warn(plan));
	TRY(write_program(plan, dialect, &result->shown.program));
	TRY(gather_caveats(plan));
	result->shown.caveats = plan->set.caveats;
	result->shown.skipped = site_set_skipped(&plan->set);
	return NULL;
}

struct dwfind_error *dwfind_define_bpftrace(struct dwfind_target *target, const char *text,
					    const struct dwfind_site_options *options,
					    enum dwfind_bpftrace_dialect dialect,
					    struct dwfind_bpftrace **bpftrace)
{
	struct bpftrace_result *result = calloc(1, sizeof(*result));
	TRY_ALLOC(result);
	struct dwfind_error *error = define(target, text, options, dialect, result);
	if (error)
		dwfind_bpftrace_free(&result->shown);
	else
		*bpftrace = &result->shown;
	return error;
}

void dwfind_bpftrace_free(struct dwfind_bpftrace *bpftrace)
{
	if (bpftrace)
		plan_release(&((struct bpftrace_result *)bpftrace)->plan);
	free(bpftrace);
}

struct dwfind_error *dwfind_probe_to_bpftrace(const struct dwfind_probe *probe, char **program)
{
	const struct probe_result *asked = (const struct probe_result *)probe;
	struct dwfind_bpftrace *result;
	TRY(dwfind_define_bpftrace(asked->target, asked->text, &asked->options,
				   DWFIND_BPFTRACE_0_17, &result));
	*program = strdup(result->program);
	dwfind_bpftrace_free(result);
	TRY_ALLOC(*program);
	return NULL;
}
