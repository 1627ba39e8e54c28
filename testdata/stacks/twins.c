/* A linker folds the two functions into one. Only the second is ever busy. */
static volatile long sink;

__attribute__((noinline)) void idle_twin(long n) { while (n--) sink ^= n; }
__attribute__((noinline)) void busy_twin(long n) { while (n--) sink ^= n; }

int main(void)
{
	busy_twin(20000000);
	idle_twin(1);
	return 0;
}
