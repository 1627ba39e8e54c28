/* Calls the function of bad_cfi.S that the argument names, under: caller, main. */
#include <string.h>

#define KEEP __attribute__((noipa))

void nocfi(int *), badcfi(int *), nocfi_mid(void (*)(void)), badcfi_mid(void (*)(void));

int *volatile nowhere;
volatile int sink;

KEEP void leaf(void)
{
	*nowhere = 1;
}

KEEP void caller(const char *name)
{
	if (strcmp(name, "nocfi") == 0)
		nocfi(nowhere);
	else if (strcmp(name, "badcfi") == 0)
		badcfi(nowhere);
	else if (strcmp(name, "nocfi_mid") == 0)
		nocfi_mid(leaf);
	else
		badcfi_mid(leaf);
	sink++;
}

int main(int argc, char **argv)
{
	caller(argv[argc - 1]);
	return sink;
}
