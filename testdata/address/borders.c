/* Functions that follow each other with no gap. Also a module, where it is not linked. */
static volatile int sink;

__attribute__((used, section(".modinfo"))) static const char info[] = "name=borders";
__attribute__((section(".gnu.linkonce.this_module")))
struct { long state, next, prev; char name[56]; } __this_module = { .name = "borders" };

_Noreturn void abort(void);

void gives_up(void)
{ /* gives_up opens */
	sink = 1;
	abort(); /* the last call */
}

void follows(void)
{ /* follows opens */
	sink = 2;
}

int main(void)
{ /* main opens */
	return sink;
}

__asm__(".text; .type bare, %function; bare: nop; nop; .size bare, . - bare");

void closes(void)
{ /* closes opens */
	sink = 3;
}
