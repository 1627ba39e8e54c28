/* Compiled twice into one module, with and without -DLONG: two functions named `twin`. */
static volatile int sink;

#ifdef LONG
__attribute__((used)) static void twin(void) { sink = 1, sink = 2, sink = 3; /* long twin */ }
#else
__attribute__((used)) static void twin(void) { sink = 1; /* short twin */ }

__attribute__((used, section(".modinfo"))) static const char info[] = "name=twins\0vermagic=6.1.0-7 SMP";
__attribute__((section(".gnu.linkonce.this_module")))
struct { long state, next, prev; char name[56]; } __this_module = { .name = "twins" };

void callee(void);

static inline __attribute__((always_inline)) void relay(void)
{
	callee(); /* the call */
}

void caller(void)
{
	relay(); /* in caller */
	sink = 4; /* after the call */
}
#endif
