/* Hands the kernel strings that it can read at once, later, or never. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, MARK = -7 };

static void try_open(const char *name)
{
	syscall(SYS_openat, MARK, name, O_RDONLY);
}

int main(void)
{
	char *pages = mmap(0, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memset(pages, 'x', 2 * PAGE);
	char name[] = "plain";
	try_open(name);
	try_open(pages);
	try_open(pages + 2 * PAGE - 20); /* It runs on into a page that was never touched. */
	madvise(pages + 2 * PAGE, PAGE, MADV_DONTNEED);
	try_open(pages + 2 * PAGE);
	munmap(pages + 2 * PAGE, PAGE);
	strcpy(pages + 2 * PAGE - 12, "at the edge");
	try_open(pages + 2 * PAGE - 12);
	try_open(0);

	int ends[2];
	return pipe(ends) != 0 || write(ends[1], pages, 5000) != 5000 || read(ends[0], pages, 777) != 777 ||
	       read(ends[1], pages, 778) != -1;
}
