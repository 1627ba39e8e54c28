/* The other unit of far_twin.c. */
void idle_twin(long n);

__attribute__((noinline)) void busy_twin(volatile long n) { while (n--); }

int main(void)
{
	busy_twin(20000000);
	idle_twin(1);
	return 0;
}
