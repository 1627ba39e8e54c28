/* Where each site's probe goes: on its own instruction, or else on a neighbour. */
#include "probe/plan_steps.h"

#include "functions/function_graph.h"
#include "kernel/instruction_rules.h"
#include "probe/branches.h"
#include "target/addresses.h"
#include "values/shown/view.h"

#include <inttypes.h>

static struct dwfind_error *judge_uprobe(struct plan *plan, const struct site *site,
					 uint64_t address, struct kernel_verdict *verdict)
{
	if (!site->shown.has_file_offset) {
		*verdict =
			(struct kernel_verdict){.refusal = "the file does not hold its code; name "
							   "the program, not its debug file"};
		return NULL;
	}
	struct image *image = plan->set.image;
	if (address_is_moved(image, address)) {
		*verdict = (struct kernel_verdict){
			.refusal = "the process runs a copy of this code in anonymous memory, "
				   "where a uprobe on the file cannot fire"};
		return NULL;
	}
	const struct symbols *symbols;
	TRY(image_symbols(image, &symbols));
	const struct symbol *holder = symbol_holding(symbols, address);
	struct instruction_verdict own;
	TRY(judge_instruction(image, holder ? holder->address : address, address, &own));
	*verdict = (struct kernel_verdict){NULL, own.refusal, own.warning, own.refusal != NULL};
	uint64_t offset;
	if (verdict->refusal || !address_to_file_offset(image, address, &offset))
		return NULL;
	AUTO_TEXT struct text place = {0};
	text_printf(&place, "%s:0x%" PRIx64, image_probe_path(image), offset);
	if (site->marker && site->marker->semaphore_offset)
		text_printf(&place, "(0x%" PRIx64 ")", site->marker->semaphore_offset);
	TRY_ALLOC(verdict->place = text_finish(&place, &plan->arena));
	return NULL;
}

static struct dwfind_error *judge(struct plan *plan, const struct site *site, uint64_t address,
				  struct kernel_verdict *verdict)
{
	if (image_kind(plan->set.image) == IMAGE_PROGRAM)
		return judge_uprobe(plan, site, address, verdict);
	return kernel_judge(plan->set.image, address,
			    address == site->address ? site->symbol : NULL,
			    plan->request.point.kind == POINT_RETURN, &plan->arena, verdict);
}

struct dwfind_error *place_site(struct plan *plan, struct planned_site *planned)
{
	const struct dwfind_site *shown = &planned->site->shown;
	TRY_ALLOC(planned->label =
			  shown->symbol ? arena_printf(&plan->arena, "%s+%" PRIu64, shown->symbol,
						       shown->offset)
					: arena_printf(&plan->arena, "0x%" PRIx64, shown->address));
	if (shown->branch)
		TRY(branch_condition(plan->set.image, &plan->source.maker, planned->site,
				     &planned->condition));
	if (shown->branch && !planned->condition) {
		planned->refusal = "a probe cannot tell which way its branch goes";
		return NULL;
	}
	struct kernel_verdict verdict;
	TRY(judge(plan, planned->site, planned->site->address, &verdict));
	planned->place = verdict.place;
	planned->refusal = verdict.refusal;
	planned->warning = verdict.warning;
	planned->may_move = verdict.blames_instruction && !shown->branch && !planned->site->marker;
	return NULL;
}

struct disturbance {
	const struct term_maker *maker;
	const struct detour *detour;
	bool is_found;
};

static bool is_in_frame(const struct arch *arch, const struct dwfind_term *address)
{
	uint64_t offset;
	const struct dwfind_term *base = term_split_sum(address, &offset);
	return base->kind == DWFIND_TERM_REGISTER && ((int)base->number == arch->stack_pointer ||
						      (int)base->number == arch->frame_pointer);
}

static const struct dwfind_term *look_for_disturbance(void *data, const struct dwfind_term *term)
{
	struct disturbance *search = data;
	uint32_t changed = search->detour->registers_changed;
	/* Any other register, such as the flags, may have changed too. */
	if (term->kind == DWFIND_TERM_REGISTER)
		search->is_found |= !(register_bit((int)term->number) & ~changed);
	else if (term->kind == DWFIND_TERM_RESULT)
		search->is_found |=
			(changed & register_bit(search->maker->arch->return_value)) != 0;
	else if (term->kind == DWFIND_TERM_ARGUMENT)
		search->is_found = true;
	else if (term->kind == DWFIND_TERM_LOAD && search->detour->changes_frame)
		search->is_found |= is_in_frame(search->maker->arch, term->operands[0]);
	return term;
}

static const struct dwfind_term *look_through_term(void *data, const struct dwfind_term *term)
{
	const struct disturbance *search = data;
	return term_rewrite(search->maker, term, look_for_disturbance, data);
}

bool detour_disturbs(const struct term_maker *maker, const struct detour *detour,
		     const struct value *value)
{
	struct disturbance search = {maker, detour, false};
	if (value->term)
		term_rewrite(maker, value->term, look_for_disturbance, &search);
	if (value->length)
		term_rewrite(maker, value->length, look_for_disturbance, &search);
	if (value->view)
		view_rewrite(value->view, look_through_term, &search);
	return search.is_found;
}

static struct dwfind_error *find_detours(struct image *image, const struct site *site,
					 detour_list *detours)
{
	AUTO_FLOW_GRAPH struct flow_graph own = {0};
	const struct function_graph *described = NULL;
	if (site->die)
		TRY(function_graph(site->tree, function_outermost(site->tree, site->die),
				   &described));
	else if (site->symbol)
		TRY(flow_graph_read_symbol(image, site->symbol, &own));
	const struct flow_graph *graph = described ? &described->flow : &own;
	uint32_t node = flow_node_at(graph, site->address);
	return node == NO_NODE ? NULL : flow_detours(graph, node, detours);
}

/* A return probe replaces the return address, so that must be where the call put it. */
static bool keeps_return_address(const struct arch *arch, const struct detour *detour)
{
	return !detour->has_call &&
	       !(detour->registers_changed &
		 (register_bit(arch->stack_pointer) | register_bit(arch->link_register)));
}

/* Lower is better. The values of a return probe are read later. */
static size_t cost_of(struct plan *plan, const struct planned_site *planned,
		      const struct detour *detour)
{
	if (plan->request.point.kind == POINT_RETURN)
		return keeps_return_address(image_arch(plan->set.image), detour) ? 0 : SIZE_MAX;
	if (detour->is_provisional)
		return SIZE_MAX - 1;
	size_t disturbed = 0;
	VECTOR_FOREACH(argument, &planned->arguments)
		disturbed += detour_disturbs(&plan->source.maker, detour, &argument->value);
	return 2 * disturbed + detour->has_call;
}

/* The site still stands for its point, so it keeps its line. */
static struct dwfind_error *take_detour(struct plan *plan, struct planned_site *planned,
					const struct detour *detour)
{
	struct site *site = planned->site;
	const struct site before = *site;
	TRY(site_move(&plan->set, site, detour->address));
	site->view = before.view;
	site->shown.file = before.shown.file;
	site->shown.line = before.shown.line;
	TRY(site_add_note(&plan->set, site, "moved",
			  "%s takes no probe, since %s; this neighbour runs as often",
			  planned->label, planned->refusal));
	if (detour->is_provisional)
		TRY(site_add_note(
			&plan->set, site, "inexact-count",
			"its count and values are right only until the kernel switches a jump "
			"label of the function, as for a tracepoint that is enabled"));
	return place_site(plan, planned);
}

static bool names_address(const struct point *point)
{
	return point->kind == POINT_ADDRESS || (point->kind == POINT_OFFSET && point->offset > 0);
}

struct dwfind_error *place_on_detour(struct plan *plan, struct map *addresses,
				     struct planned_site *planned, struct detour *taken)
{
	if (addresses->count == 0)
		VECTOR_FOREACH(site, &plan->set.sites)
			TRY(map_put(addresses, site->address, site));
	AUTO_VECTOR detour_list detours = {0};
	TRY(find_detours(plan->set.image, planned->site, &detours));
	size_t least = SIZE_MAX;
	VECTOR_FOREACH(detour, &detours) {
		size_t cost = cost_of(plan, planned, detour);
		struct kernel_verdict verdict = {0};
		if (cost < least && !map_get(addresses, detour->address))
			TRY(judge(plan, planned->site, detour->address, &verdict));
		if (verdict.place) {
			least = cost;
			*taken = *detour;
		}
	}
	if (least == SIZE_MAX || (taken->is_provisional && names_address(&plan->request.point)))
		return NULL;
	if (names_address(&plan->request.point)) {
		TRY_ALLOC(planned->refusal = arena_printf(
				  &plan->arena,
				  "%s; the one at %+" PRId64 " bytes from it runs as often",
				  planned->refusal,
				  (int64_t)(taken->address - planned->site->address)));
		return NULL;
	}
	TRY(map_put(addresses, taken->address, planned->site));
	return take_detour(plan, planned, taken);
}
