// Calls that run side by side, that an exception cuts short, and that have too many steps to keep.
#include <thread>
#include <unistd.h>
#include <vector>

#define APART extern "C" __attribute__((noipa))

volatile int sink;

// Each round sleeps, so the calls of all threads are open at once.
APART int rounds(int count, int depth)
{
	for (int i = 0; i < count; i++)
		usleep(2000); // round
	if (depth > 0)
		sink = rounds(count + 1, depth - 1); // deeper
	return count;
}

APART int falls(int depth)
{
	if (depth == 0)
		throw depth;
	try {
		sink = falls(depth - 1); // tries
	} catch (int) {
		if (depth == 1)
			throw;
		usleep(1); // caught
	}
	if (sink > 100)
		return -1;
	return depth; // lands
}

APART int spins(int count)
{
	for (int i = 0; i < count; i++)
		sink = i;
	if (count > 10)
		return usleep(1) - 2; // long
	return 0;
}

APART int passes_on(int count)
{
	int result = usleep(2);
	sink = result;
	result = close(-count); // cause
	sink = 1;
	if (sink == 2)
		usleep(3);
	if (sink == 4)
		usleep(5);
	if (sink == 6)
		usleep(7);
	return result;
}

int main(int count, char **)
{
	passes_on(count);
	if (count > 1)
		return spins(70000) != -2;
	std::vector<std::thread> threads;
	for (int i = 1; i <= 3; i++)
		threads.emplace_back(rounds, 3 * i, 1);
	for (auto &thread : threads)
		thread.join();
	return falls(3) != 3;
}
