volatile int sink;
__attribute__((noinline)) void spread(int n)
{
	sink = n;
#pragma omp parallel for num_threads(1)
	for (int i = 0; i < n; i++) {
		sink = i;
	}
	sink = 7;
}
int main(void) { for (int i = 0; i < 5; i++) spread(3 + sink - sink); }
