/* Every name ends in the same twelve letters, which a test overwrites in the built file. */
#ifndef __KERNEL__
#include <sys/sdt.h>
#else
#define DTRACE_PROBE2(...)
__attribute__((section(".modinfo"), used)) static const char info[] = "name=mod_XXXXXXXXXXXX";
__attribute__((section(".gnu.linkonce.this_module"))) char __this_module[64];
#endif

struct type_XXXXXXXXXXXX {
	long member_XXXXXXXXXXXX;
};

volatile long global_XXXXXXXXXXXX;

static inline long inner_XXXXXXXXXXXX(long *volatile *where_XXXXXXXXXXXX)
{
	return **where_XXXXXXXXXXXX + global_XXXXXXXXXXXX; /* XXXXXXXXXXXX */
}

__attribute__((noipa, section(".text_XXXXXXXXXXXX"))) long
outer_XXXXXXXXXXXX(struct type_XXXXXXXXXXXX *pointer_XXXXXXXXXXXX, long number_XXXXXXXXXXXX)
{
	long *volatile local_XXXXXXXXXXXX = &pointer_XXXXXXXXXXXX->member_XXXXXXXXXXXX;
	DTRACE_PROBE2(shop_XXXXXXXXXXXX, sale_XXXXXXXXXXXX, number_XXXXXXXXXXXX, global_XXXXXXXXXXXX);
	return inner_XXXXXXXXXXXX(&local_XXXXXXXXXXXX) * number_XXXXXXXXXXXX;
}

int main(int count, char **words)
{
	(void)words;
	return outer_XXXXXXXXXXXX(0, count) > 0;
}
