/* Runs each stub in a child of its own, which the stub's instruction or the trap after it ends. */
#include <sys/wait.h>
#include <unistd.h>

extern void (*const stubs[])(void);

int main(void)
{
	for (void (*const *stub)(void) = stubs; *stub; stub++) {
		if (fork() == 0) {
			alarm(5);
			__asm__ volatile("xor %%eax, %%eax; xor %%ecx, %%ecx; xor %%edi, %%edi; jmp *%0"
					 :
					 : "b"(*stub)
					 : "rax", "rcx", "rdi");
		}
		wait(NULL);
	}
	return 0;
}
