/*
 * As a library (-DLIBRARY), it has wait_in_library(). As a program, it loads each that it is given
 * and parks a thread there, and ends when its input does.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef LIBRARY
void *wait_in_library(void *parked)
{
	sem_post(parked);
	pause();
	return NULL;
}
#else
int main(int argc, char **argv)
{
	sem_t parked;
	pthread_attr_t small;
	sem_init(&parked, 0, 0);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 16);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (int i = 1; i < argc; i++) {
		pthread_t thread;
		pthread_create(&thread, &small, dlsym(dlopen(argv[i], RTLD_NOW), "wait_in_library"),
			       &parked);
		sem_wait(&parked);
	}
	printf("ready\n");
	fflush(stdout);
	return getchar() != EOF;
}
#endif
