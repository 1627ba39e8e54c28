#include "values/call_sites.h"

#include "base/limits.h"
#include "dwarf/dies.h"
#include "dwarf/producer.h"
#include "dwarf/values/operations.h"
#include "values/location.h"

/* DWARF 5 took call sites over from GNU, under other numbers. */
static unsigned either(Dwarf_Die *die, unsigned standard, unsigned gnu)
{
	return dwarf_hasattr(die, standard) ? standard : gnu;
}

static bool die_address(Dwarf_Die *die, unsigned name, uint64_t *address)
{
	Dwarf_Attribute attribute;
	return dwarf_formaddr(dwarf_attr(die, name, &attribute), address) == 0;
}

static struct dwfind_error *add_site(Dwarf_Die die, call_site_list *sites)
{
	struct call_site site = {.die = die,
				 .is_tail = dwarf_hasattr(&die, either(&die, DW_AT_call_tail_call,
								       DW_AT_GNU_tail_call))};
	/* Nothing returns to a tail call, so LLVM gives the jump's own address. */
	if (die_address(&die, either(&die, DW_AT_call_return_pc, DW_AT_low_pc), &site.address))
		site.address--;
	else if (!die_address(&die, DW_AT_call_pc, &site.address))
		return NULL;
	return VECTOR_PUSH(sites, site);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DIE_DEPTH bounds it. */
static struct dwfind_error *add_sites(Dwarf_Die parent, unsigned depth, call_site_list *sites)
{
	for (Dwarf_Die child = {0}; depth < MAX_DIE_DEPTH && next_child(&parent, &child);) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
			TRY(add_site(child, sites));
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
			TRY(add_sites(child, depth + 1, sites));
	}
	return NULL;
}

static int compare_sites(const void *a, const void *b)
{
	return ORDER(((const struct call_site *)a)->address,
		     ((const struct call_site *)b)->address);
}

struct dwfind_error *call_sites_read(const struct frame *frame, call_site_list *sites)
{
	TRY(add_sites(frame->outer_die, 0, sites));
	VECTOR_SORT(sites, compare_sites);
	return NULL;
}

const struct call_site *call_site_of(const call_site_list *sites, struct range instruction)
{
	size_t at = PARTITION_POINT(i, sites->count, sites->items[i].address < instruction.low);
	return at < sites->count && sites->items[at].address < instruction.high ? &sites->items[at]
										: NULL;
}

/* LLVM makes the same claim, but leaves out the calls whose target it cannot describe. */
bool call_sites_hold_all_tail_calls(const struct frame *frame)
{
	Dwarf_Die die = frame->outer_die;
	return producer_is_gnu(frame->tree->producer) &&
	       (dwarf_hasattr(&die, either(&die, DW_AT_call_all_calls, DW_AT_GNU_all_call_sites)) ||
		dwarf_hasattr(&die, either(&die, DW_AT_call_all_tail_calls,
					   DW_AT_GNU_all_tail_call_sites)));
}

struct dwfind_error *call_site_target(const struct term_maker *maker, const struct frame *frame,
				      const struct call_site *site,
				      const struct dwfind_term **target)
{
	Dwarf_Die die = site->die;
	return attribute_compute(maker, frame, die,
				 either(&die, DW_AT_call_target, DW_AT_GNU_call_site_target),
				 target);
}

bool passed_name_of(const struct dwfind_term *operand, struct passed_name *name)
{
	bool is_pointee = operand->kind == DWFIND_TERM_LOAD;
	const struct dwfind_term *leaf = is_pointee ? operand->operands[0] : operand;
	*name = (struct passed_name){leaf->number, leaf->kind == DWFIND_TERM_ARGUMENT, is_pointee};
	return name->is_dropped || leaf->kind == DWFIND_TERM_REGISTER;
}

static bool stands_for(Dwarf_Die *parameter, struct passed_name wanted)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	Dwarf_Die dropped;
	if (wanted.is_dropped)
		return die_follow(parameter,
				  either(parameter, DW_AT_call_parameter, DW_AT_abstract_origin),
				  &dropped) &&
		       dwarf_dieoffset(&dropped) == wanted.number;
	if (dwarf_formblock(dwarf_attr(parameter, DW_AT_location, &attribute), &block) != 0)
		return false;
	struct cursor code = cursor_over((struct bytes){block.data, (size_t)block.length}, false);
	struct operation place = operation_read(&code, (struct operand_sizes){0});
	return place.code == DW_OP_regx && place.first == wanted.number && !cursor_left(&code);
}

struct dwfind_error *call_site_passed(const struct term_maker *maker, const struct frame *frame,
				      const struct call_site *site, struct passed_name wanted,
				      const struct dwfind_term **passed)
{
	Dwarf_Die die = site->die;
	*passed = term_missing(LOSS_OPTIMISED_OUT);
	for (Dwarf_Die each = {0}; next_child(&die, &each);) {
		if (!stands_for(&each, wanted))
			continue;
		unsigned name = wanted.is_pointee ? either(&each, DW_AT_call_data_value,
							   DW_AT_GNU_call_site_data_value)
						  : either(&each, DW_AT_call_value,
							   DW_AT_GNU_call_site_value);
		return attribute_compute(maker, frame, each, name, passed);
	}
	return NULL;
}
