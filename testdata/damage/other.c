/* The second unit of sample.c. */
#include "sample.h"

#ifdef WITH_MARKER
#include <sys/sdt.h>
#else
#define STAP_PROBE2(...)
#endif

volatile int sink;

int other(node_t *node)
{
	STAP_PROBE2(shop, sale, node->id, sink);
	return weigh(node, 2);
}
