/* A module whose inlined function faults with its arguments in registers. */
enum mode { MODE_READ = 1, MODE_WRITE };

__attribute__((used, section(".modinfo"))) static const char info[] = "name=faulty";
__attribute__((section(".gnu.linkonce.this_module")))
struct { long state, next, prev; char name[56]; } __this_module = { .name = "faulty" };

void use(int, enum mode, const char *, long);

static inline __attribute__((always_inline)) long peek(long *slot)
{
	return *(volatile long *)slot;
}

void fetch(int count, enum mode mode, const char *name, long *table)
{
	long found = peek(table);
	if (found)
		use(count, mode, name, found);
}
