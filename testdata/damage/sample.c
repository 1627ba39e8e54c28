/* A little of everything, in C or C++, and with no library, so that its files are tiny. It crashes. */
#include "sample.h"

#ifndef ROUNDS
#define ROUNDS 3
#endif

int *volatile nowhere;

#ifdef __cplusplus
namespace depot {
struct Base {
	int serial;
};
struct Bin : Base {
	KEEP int fill(const char *label) { return serial += *label; }
	template <class T> KEEP T fill(T &units) const { return units + serial; }
};
}
#endif

static KEEP int leaf(const struct node *node, int unused)
{
	(void)unused;
	for (int round = 0; round < ROUNDS; round++)
		sink += weigh(node, round);
	return *nowhere = node->id;
}

KEEP int visit(struct node *node, struct pair pair, int depth)
{
	static int calls;
	if (__builtin_expect(++calls > 9, 0))
		__builtin_trap();
	switch (depth) {
	case 0: return leaf(node, 7) + 1;
	case 1: sink = pair.left; break;
	case 2: sink += pair.right; break;
	case 3: sink ^= 5; break;
	case 4: sink -= 9; break;
	case 5: sink *= 3; break;
	}
	return visit(node->next, pair, depth - 1) ^ weigh(node, depth);
}

void start(void)
{
	struct node node;
	struct pair pair = {1, 2};
	node.next = &node;
	node.id = node.kind = node.grid[1][2] = sink;
	node.name = "first";
#ifdef __cplusplus
	depot::Bin bin = {};
	sink = [&](long units) { return bin.fill(units) + bin.fill(node.name); }(sink);
#endif
	sink = visit(&node, pair, other(&node));
}
