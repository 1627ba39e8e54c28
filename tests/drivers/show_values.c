/*
 * show_values FILE -V|-D QUERY [REGISTER=NUMBER...]: the trees and types of the first site, as
 * JSON lines. It uses only the public headers. Memory holds at each address that address plus 1000.
 */
#include <dwfind/dwfind.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(struct dwfind_error *error)
{
	if (!error)
		return;
	(void)fprintf(stderr, "%s\n", dwfind_error_message(error));
	exit(1);
}

/* NOLINTBEGIN(misc-no-recursion) */

static bool read_term(void *settings, const struct dwfind_term *term, uint64_t *number)
{
	if (term->kind == DWFIND_TERM_LOAD) {
		bool is_known =
			dwfind_term_evaluate(term->operands[0], read_term, settings, number);
		*number = (*number + 1000) & UINT64_MAX >> (term->bits < 64 ? 64 - term->bits : 0);
		return is_known;
	}
	for (char **each = settings; term->kind == DWFIND_TERM_REGISTER && term->name && *each;
	     each++) {
		size_t length = strlen(term->name);
		if (strncmp(*each, term->name, length) == 0 && (*each)[length] == '=') {
			*number = strtoull(*each + length + 1, NULL, 0);
			return true;
		}
	}
	return false;
}

static void print_term(const struct dwfind_term *term)
{
	static const char *const names[DWFIND_TERM_SELECT + 1] = {
		[DWFIND_TERM_MISSING] = "missing", [DWFIND_TERM_CONSTANT] = "constant",
		[DWFIND_TERM_ADDRESS] = "address", [DWFIND_TERM_REGISTER] = "register",
		[DWFIND_TERM_LOAD] = "load",	   [DWFIND_TERM_ENTRY_VALUE] = "entry",
		[DWFIND_TERM_PIECE] = "piece",	   [DWFIND_TERM_ADD] = "add",
		[DWFIND_TERM_RESULT] = "result",   [DWFIND_TERM_THREAD_ADDRESS] = "thread",
	};
	printf("[\"%s\"", names[term->kind] ? names[term->kind] : "other");
	if (term->name)
		printf(", \"%s\"", term->name);
	if (term->kind == DWFIND_TERM_LOAD || term->kind == DWFIND_TERM_PIECE)
		printf(", %" PRIu64, term->bits);
	if (term->kind == DWFIND_TERM_CONSTANT || term->kind == DWFIND_TERM_ADDRESS)
		printf(", %" PRIu64, term->number);
	for (size_t i = 0; i < 3 && term->operands[i]; i++) {
		printf(", ");
		print_term(term->operands[i]);
	}
	printf("]");
}

static void print_type(const struct dwfind_type *type)
{
	printf("{\"name\": \"%s\", \"size\": %" PRIu64 ", \"count\": %" PRIu64
	       ", \"signed\": %d, \"members\": {",
	       type->name, type->size, type->count, type->is_signed);
	for (const struct dwfind_member *each = type->members; each; each = each->next) {
		printf("\"%s\": [%" PRIu64 ", %" PRIu64 ", ", each->name ? each->name : "",
		       each->bit_offset, each->bit_size);
		print_type(each->type);
		printf("]%s", each->next ? ", " : "");
	}
	printf("}, \"enumerators\": {");
	for (const struct dwfind_enumerator *each = type->enumerators; each; each = each->next)
		printf("\"%s\": %" PRId64 "%s", each->name, (int64_t)each->number,
		       each->next ? ", " : "");
	printf("}");
	if (type->target) {
		printf(", \"target\": ");
		print_type(type->target);
	}
	printf("}");
}

/* NOLINTEND(misc-no-recursion) */

static void print_value(const char *name, const struct dwfind_term *term,
			const struct dwfind_type *type, char **settings)
{
	uint64_t number;
	printf("{\"name\": \"%s\"", name);
	if (term) {
		printf(", \"tree\": ");
		print_term(term);
	}
	if (term && dwfind_term_evaluate(term, read_term, settings, &number))
		printf(", \"number\": %" PRId64, (int64_t)number);
	if (type) {
		printf(", \"type\": ");
		print_type(type);
	}
	printf("}\n");
}

int main(int count, char **words)
{
	struct dwfind_context *context;
	struct dwfind_target *target;
	if (count < 4)
		return 2;
	check(dwfind_context_new(&context));
	check(dwfind_target_open(context, words[1], &target));
	if (strcmp(words[2], "-V") == 0) {
		struct dwfind_scopes *scopes;
		check(dwfind_list_variables(target, words[3], NULL, &scopes));
		for (const struct dwfind_variable *each = scopes->items[0]->variables; each;
		     each = each->next)
			print_value(each->name, each->value, each->value_type, words + 4);
		dwfind_scopes_free(scopes);
	} else {
		struct dwfind_probe *probe;
		check(dwfind_define_probe(target, words[3], NULL, &probe));
		for (const struct dwfind_argument *each = probe->items[0]->arguments; each;
		     each = each->next)
			print_value(each->expression, each->value, each->value_type, words + 4);
		dwfind_probe_free(probe);
	}
	dwfind_target_close(target);
	dwfind_context_free(context);
	return 0;
}
