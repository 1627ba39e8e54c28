/* Makes calls whose arguments and results the tests know. The first word chooses which. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sdt.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

enum color { RED, GREEN, BLUE = 7 };
enum { LIMIT = 3 };

struct item {
	short weight;
	unsigned flags;
	enum color color;
};

volatile long sink = LIMIT;
static jmp_buf escape;

KEPT int sell(int amount, unsigned char grade, const struct item *item, const char *name)
{
	sink += amount + grade + (item ? item->weight : 0) + (name != NULL);
	return amount;
}

KEPT int check(int number)
{
	if (number % 3 == 0)
		return -EINVAL;
	if (number > 7)
		return -ERANGE;
	sink += number;
	return 0;
}

/* Each level sleeps a millisecond, so a call lasts at least `depth` + 1 of them. */
KEPT long descend(long depth, long tag)
{
	usleep(1000);
	if (depth == 0 && tag < 0)
		longjmp(escape, 1);
	long below = depth ? descend(depth - 1, tag) : tag;
	sink = below;
	return below + 1;
}

KEPT void catch_escape(void)
{
	if (!setjmp(escape))
		descend(2, -1);
}

static inline __attribute__((always_inline)) long square(long side)
{
	usleep(100);
	long area = side * side;
	sink = area;
	return area;
}

static void sales(void)
{
	const char *names[] = {"fig", "plum", "\033[2J\n\"\xff"};
	for (int amount = -4; amount <= 4; amount++) {
		struct item item = {100 * amount, 1u << (amount + 4), amount > 2 ? BLUE : amount & 1};
		sell(amount, 200 + amount, amount ? &item : NULL, names[(amount + 4) % 3]);
	}
	for (int number = 1; number <= 10; number++)
		check(number);
	for (long side = 1; side <= sink % 1 + 3; side++)
		square(side);
	STAP_PROBE2(shop, close, 17, -5);
}

static void *worker(void *tag)
{
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET((long)tag / 100 % 2, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	pthread_setname_np(pthread_self(), "worker");
	descend(4, (long)tag);
	return NULL;
}

static void threads(void)
{
	pthread_t all[3];
	for (long i = 0; i < 3; i++)
		pthread_create(&all[i], NULL, worker, (void *)(100 * (i + 1)));
	for (int i = 0; i < 3; i++)
		pthread_join(all[i], NULL);
	catch_escape();
	descend(2, 400);
}

static void reads(void)
{
	char buffer[64];
	int ends[2];
	if (pipe(ends) != 0 || write(ends[1], buffer, 64) != 64)
		exit(1);
	sink = read(ends[0], buffer, 11);
	sink = read(ends[1], buffer, 12);
	if (fork() == 0)
		_exit(read(ends[0], buffer, 13) != 13);
	wait(NULL);
	sink = (long)mmap(NULL, 12345, PROT_READ, MAP_PRIVATE, ends[1], 0);
}

static void sockets(void)
{
	static char buffer[1000];
	struct sockaddr_in place = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
	int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(server, (void *)&place, sizeof(place)) || listen(server, 1) ||
	    connect(client, (void *)&place, sizeof(place)))
		exit(1);
	const size_t sizes[] = {777, 776, 778, 777, 7};
	for (int i = 0; i < 5; i++)
		send(client, buffer, sizes[i], 0);
	sendto(socket(AF_INET, SOCK_DGRAM, 0), buffer, 1, 0, (void *)&place, sizeof(place));
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	printf("%d\n", getpid());
	fflush(stdout);
	if (strcmp(argv[1], "sales") == 0)
		sales();
	if (strcmp(argv[1], "threads") == 0)
		threads();
	if (strcmp(argv[1], "reads") == 0)
		reads();
	if (strcmp(argv[1], "sockets") == 0)
		sockets();
	for (long left = strcmp(argv[1], "flood") == 0 ? atol(argv[2]) : 0; left > 0; left--)
		getppid();
	/* Until it is ended. */
	if (strcmp(argv[1], "idle") == 0 && pthread_create(&(pthread_t){0}, NULL, idle, NULL) == 0)
		pause();
	for (; strcmp(argv[1], "serve") == 0; usleep(20000))
		check(getppid() > 0 ? atoi(argv[2]) : 0);
	return argc > 3 ? atoi(argv[3]) : 0;
}
