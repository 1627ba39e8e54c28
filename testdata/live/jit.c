/*
 * usage: jit [contained]
 * Spins, and then waits for its input to end, under x86-64 code that it has made and named. With
 * an argument, it first mounts a /tmp of its own.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

/* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
static const unsigned char call_argument[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};

__attribute__((noipa)) int called_back(void)
{
	for (volatile long i = 0; i < 50000000; i++)
		;
	printf("ready\n");
	fflush(stdout);
	return getchar() != EOF;
}

int main(int argc, char **argv)
{
	char path[64];
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (argc > 1 && mount("tmpfs", "/tmp", "tmpfs", 0, NULL) != 0)
		return 1;
	void *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code, call_argument, sizeof(call_argument));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	fprintf(map, "%lx %zx made at run time\n", (unsigned long)code, sizeof(call_argument));
	fclose(map);
	((void (*)(int (*)(void)))code)(called_back);
	return unlink(path);
}
