#include "names.h"

int main(int argc, char **argv)
{
	int total = get_name(argv[0], argc);
	on_update();
	total += count_names();
	return in_assembly(total) == 0;
}

__asm__(".text\n"
	".globl in_assembly\n"
	".type in_assembly, @function\n"
	"in_assembly: mov %edi, %eax\n"
	"ret\n"
	".size in_assembly, . - in_assembly\n");
