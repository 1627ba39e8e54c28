/* Dies in the way that its argument names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

volatile int zero;

/* Its name is like those of start-up code, and its return address is overwritten with zero. */
__attribute__((noipa)) void restart_service(void)
{
	*((void *volatile *)__builtin_frame_address(0) + 1) = NULL;
	*(volatile int *)(long)zero = 1;
}

int main(int count, char **words)
{
	void *page = (void *)0x70000000;
	const char *how = count > 1 ? words[1] : "";
	if (strcmp(how, "read-only") == 0)
		*(volatile char *)mmap(page, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
	if (strcmp(how, "empty-file") == 0)
		return *(volatile char *)mmap(page, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
	if (strcmp(how, "malformed") == 0)
		return *(volatile char *)(0xdeadbeefdeadbeef + zero);
	if (strcmp(how, "divide") == 0)
		return count / zero;
	if (strcmp(how, "restart") == 0)
		restart_service();
	abort();
}
