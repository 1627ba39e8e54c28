#include "points/paths/outcomes.h"

#include "source/expressions.h"

enum {
	MOST_STEPS_BACK = 48,
};

/* Finds the last instruction before `*node` that writes one of some registers or flags. */
static struct dwfind_error *find_writer(const struct flow_graph *flow, uint32_t registers,
					uint32_t flags, uint32_t *node, struct instruction *writer)
{
	for (unsigned steps = 0; steps < MOST_STEPS_BACK; steps++) {
		struct node_span before = neighbours(&flow->predecessors, *node);
		if (before.count != 1 || flow->nodes.items[before.items[0]].flow == FLOW_CALL)
			break;
		*node = before.items[0];
		TRY(flow_instruction(flow, *node, writer));
		if (!writer->has_operands)
			break;
		if (writer->registers_written & registers || writer->flags_written & flags)
			return NULL;
	}
	*node = NO_NODE;
	return NULL;
}

enum operand_of_test {
	AGAINST_UNKNOWN,
	AGAINST_ZERO,
	AGAINST_CONSTANT,
	AGAINST_VARIABLE,
};

static struct dwfind_error *find_comparison(const struct flow_graph *flow, uint32_t node,
					    enum operand_of_test *against)
{
	struct instruction test, setter = {0};
	TRY(flow_instruction(flow, node, &test));
	*against = condition_tests_register(test.condition) ? AGAINST_ZERO : AGAINST_UNKNOWN;
	if (!test.flags_read)
		return NULL;
	TRY(find_writer(flow, 0, test.flags_read, &node, &setter));
	if (node == NO_NODE || setter.operand_count < 2)
		return NULL;
	const struct operand *right = &setter.operands[setter.operand_count - 1];
	if (setter.operation == OPERATION_TEST || setter.operation == OPERATION_AND)
		*against = AGAINST_ZERO;
	else if (setter.operation == OPERATION_COMPARE)
		*against = right->kind != OPERAND_IMMEDIATE ? AGAINST_VARIABLE
			   : right->value		    ? AGAINST_CONSTANT
							    : AGAINST_ZERO;
	return NULL;
}

static enum relation relation_of(enum condition_code code)
{
	switch (code) {
	case CONDITION_EQUAL:
	case CONDITION_BITS_CLEAR:
		return RELATION_EQUAL;
	case CONDITION_NOT_EQUAL:
	case CONDITION_ANY_BIT_SET:
		return RELATION_UNEQUAL;
	case CONDITION_BELOW:
	case CONDITION_BELOW_OR_EQUAL:
	case CONDITION_LESS:
	case CONDITION_LESS_OR_EQUAL:
	case CONDITION_NEGATIVE:
		return RELATION_LESS;
	case CONDITION_ABOVE:
	case CONDITION_ABOVE_OR_EQUAL:
	case CONDITION_GREATER:
	case CONDITION_GREATER_OR_EQUAL:
	case CONDITION_NOT_NEGATIVE:
		return RELATION_GREATER;
	default:
		return RELATION_UNKNOWN;
	}
}

/* A compiler may swap two variables, and test a flag that equals its mask against zero. */
static bool is_same_comparison(struct comparison written, enum operand_of_test against)
{
	if (written.relation >= RELATION_LESS)
		return written.right != CONSTANT_NONE &&
		       (against == AGAINST_ZERO || against == AGAINST_CONSTANT);
	if (written.right == CONSTANT_ZERO)
		return against == AGAINST_ZERO;
	if (against == AGAINST_ZERO)
		return written.right == CONSTANT_NAMED && !written.has_mask;
	return against != AGAINST_UNKNOWN;
}

struct dwfind_error *sense_of_test(const struct labelled_copy *copy, uint32_t condition,
				   uint32_t node, enum dwfind_branch *when_true)
{
	*when_true = DWFIND_BRANCH_NONE;
	const struct flow_graph *flow = &copy->code->flow;
	struct comparison written = statement_comparison(copy->source, condition);
	enum relation tested = relation_of(flow->nodes.items[node].condition);
	if (!written.relation || !tested ||
	    (written.relation >= RELATION_LESS) != (tested >= RELATION_LESS))
		return NULL;
	enum operand_of_test against;
	TRY(find_comparison(flow, node, &against));
	if (is_same_comparison(written, against))
		*when_true =
			written.relation == tested ? DWFIND_BRANCH_TAKEN : DWFIND_BRANCH_NOT_TAKEN;
	return NULL;
}

static bool is_select(const struct labelled_copy *copy, uint32_t node)
{
	enum operation operation = copy->code->flow.nodes.items[node].operation;
	return operation == OPERATION_SELECT || operation == OPERATION_SET;
}

/* GCC may give the test the line of an arm, whose statement row is then gone. */
static bool is_test_of(const struct labelled_copy *copy, uint32_t node, uint32_t condition)
{
	uint32_t statement = copy->nodes[node].statement;
	VECTOR_FOREACH(arm, &copy->source->statements.items[condition].successors)
		if (statement == *arm && statement != NO_STATEMENT &&
		    has_sign(copy, condition, SIGN_STATEMENT_ROW) &&
		    !has_sign(copy, statement, SIGN_STATEMENT_ROW))
			return statement != FUNCTION_END;
	return statement == condition;
}

/* Sets `*comparison` to the node that a select has its flags from, if the condition is tested by
 * either. */
static struct dwfind_error *selects_by(const struct labelled_copy *copy, uint32_t node,
				       uint32_t condition, bool *selects, uint32_t *comparison)
{
	*selects = false;
	*comparison = node;
	if (!is_select(copy, node))
		return NULL;
	struct instruction setter;
	TRY(find_writer(&copy->code->flow, 0, UINT32_MAX, comparison, &setter));
	*selects = is_test_of(copy, node, condition) ||
		   (*comparison != NO_NODE && is_test_of(copy, *comparison, condition));
	return NULL;
}

struct dwfind_error *is_if_converted(const struct labelled_copy *copy,
				     const struct stretch *stretch, uint32_t condition,
				     bool is_entered, bool *is_converted)
{
	*is_converted = false;
	if (copy->source->statements.items[condition].kind != STATEMENT_IF)
		return NULL;
	bool is_computed = false;
	VECTOR_FOREACH(node, &stretch->nodes) {
		is_computed |= copy->nodes[*node].statement == condition;
		if (is_entered)
			TRY(selects_by(copy, *node, condition, is_converted, &(uint32_t){0}));
		*is_converted |= is_computed && is_select(copy, *node);
		if (*is_converted)
			return NULL;
	}
	*is_converted = is_entered && is_computed && !has_sign(copy, condition, SIGN_BRANCH);
	return NULL;
}

static bool is_among(uint32_t statement, struct statement_span arm)
{
	VECTOR_FOREACH(member, &arm)
		if (*member == statement)
			return true;
	return false;
}

struct arms {
	const struct labelled_copy *copy;
	struct statement_span if_true;
	struct statement_span if_false;
};

static bool arm_gives(const struct arms *arms, struct statement_span arm, int64_t value)
{
	VECTOR_FOREACH(statement, &arm)
		if (statement_may_give(arms->copy->source, *statement, value))
			return true;
	return false;
}

/* 1 where only the true arm has the constant, -1 where only the false one does; else 0. */
static int arm_of_constant(const struct arms *arms, int64_t value)
{
	return arm_gives(arms, arms->if_true, value) - arm_gives(arms, arms->if_false, value);
}

/* The same for an operand of a select, by the constant or the line of the instruction that makes
 * it. */
static struct dwfind_error *arm_of_operand(const struct arms *arms, uint32_t node,
					   const struct operand *operand, int *arm)
{
	*arm = operand->kind == OPERAND_IMMEDIATE ? arm_of_constant(arms, operand->value) : 0;
	if (operand->kind != OPERAND_REGISTER)
		return NULL;
	struct instruction writer = {0};
	TRY(find_writer(&arms->copy->code->flow, register_bit(operand->base), 0, &node, &writer));
	if (node == NO_NODE)
		return NULL;
	const struct operand *from = &writer.operands[1];
	if (writer.operation == OPERATION_MOVE && from->kind == OPERAND_IMMEDIATE)
		*arm = arm_of_constant(arms, writer.operands[0].size == 4 ? (int32_t)from->value
									  : from->value);
	else if (writer.operation == OPERATION_XOR && writer.operand_count == 2 &&
		 from->kind == OPERAND_REGISTER && from->base == operand->base)
		*arm = arm_of_constant(arms, 0);
	uint32_t statement = arms->copy->nodes[node].statement;
	if (*arm == 0)
		*arm = is_among(statement, arms->if_true) - is_among(statement, arms->if_false);
	return NULL;
}

static struct dwfind_error *sense_of_values(const struct arms *arms, uint32_t node,
					    enum dwfind_branch *when_true)
{
	struct instruction select;
	TRY(flow_instruction(&arms->copy->code->flow, node, &select));
	int chosen = 0, other = 0;
	if (select.operation == OPERATION_SELECT && select.operand_count >= 2) {
		TRY(arm_of_operand(arms, node, &select.operands[1], &chosen));
		TRY(arm_of_operand(arms, node, &select.operands[select.operand_count > 2 ? 2 : 0],
				   &other));
	} else if (arm_of_constant(arms, 1) == -arm_of_constant(arms, 0)) {
		chosen = arm_of_constant(arms, 1);
	}
	*when_true = chosen == other  ? DWFIND_BRANCH_NONE
		     : chosen > other ? DWFIND_BRANCH_TAKEN
				      : DWFIND_BRANCH_NOT_TAKEN;
	return NULL;
}

struct dwfind_error *find_select(const struct labelled_copy *copy, const struct stretch *stretch,
				 uint32_t condition, struct statement_span if_true,
				 struct statement_span if_false, struct select *select)
{
	*select = (struct select){NO_NODE, DWFIND_BRANCH_NONE};
	const struct flow_graph *flow = &copy->code->flow;
	uint32_t found = NO_NODE, comparison = NO_NODE;
	VECTOR_FOREACH(node, &stretch->nodes) {
		bool selects;
		uint32_t setter_node;
		TRY(selects_by(copy, *node, condition, &selects, &setter_node));
		if (!selects || flow->nodes.items[*node].condition <= CONDITION_UNKNOWN)
			continue;
		/* Several tests make up the condition, and no one of them stands for it. */
		if (found != NO_NODE && setter_node != comparison)
			return NULL;
		found = found == NO_NODE ? *node : found;
		comparison = setter_node;
	}
	if (found == NO_NODE)
		return NULL;
	enum dwfind_branch by_test, by_values;
	TRY(sense_of_test(copy, condition, found, &by_test));
	TRY(sense_of_values(&(struct arms){copy, if_true, if_false}, found, &by_values));
	if ((by_test || by_values) && (!by_test || !by_values || by_test == by_values))
		*select = (struct select){found, by_test ?: by_values};
	return NULL;
}
