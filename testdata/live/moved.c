/*
 * usage: moved crash|wait|spin
 * Moves its code to anonymous memory at the same address, as programs do to get huge pages.
 */
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define KEEP __attribute__((noipa))
#define PAGE 4096ul

static int move_text(struct dl_phdr_info *program, size_t size, void *unused)
{
	for (const ElfW(Phdr) *segment = program->dlpi_phdr;
	     segment < program->dlpi_phdr + program->dlpi_phnum; segment++) {
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		size_t start = program->dlpi_addr + segment->p_vaddr;
		char *text = (char *)(start & -PAGE);
		size_t length = (start % PAGE + segment->p_memsz + PAGE - 1) & -PAGE;
		char *copy = mmap(0, length, PROT_READ | PROT_WRITE | PROT_EXEC,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		memcpy(copy, text, length);
		mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, text);
		mprotect(text, length, PROT_READ | PROT_EXEC);
	}
	return 1;
}

KEEP int inner(char mode)
{
	if (mode == 'c')
		*(volatile int *)0 = 1;
	if (mode == 'w') {
		printf("%p\n", (void *)inner);
		fflush(stdout);
		return getchar() != EOF;
	}
	for (volatile long i = 0; i < 50000000; i++)
		;
	return 0;
}

KEEP int outer(char mode)
{
	return inner(mode) + 1;
}

int main(int argc, char **argv)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	dl_iterate_phdr(move_text, NULL);
	return outer(argv[1][0]) != 1;
}
