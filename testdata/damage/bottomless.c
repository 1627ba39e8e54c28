/* Crashes under more frames than a stack may have. */
#include <sys/resource.h>

volatile int sink;

__attribute__((noipa)) void descend(int depth)
{
	if (depth == 0)
		__builtin_trap();
	descend(depth - 1);
	sink++;
}

int main(void)
{
	struct rlimit limit;
	getrlimit(RLIMIT_STACK, &limit);
	limit.rlim_cur = 64 << 20;
	setrlimit(RLIMIT_STACK, &limit);
	descend(1100000);
}
