/* Maps a log in order to write to it, and fails. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

int main(void)
{
	int log = open("/tmp/map.log", O_WRONLY | O_CREAT, 0600);
	if (mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, log, 0) == MAP_FAILED)
		perror("mmap");
	return 0;
}
