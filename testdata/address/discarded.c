/* Linked with --gc-sections, `dropped` claims addresses from 0 to well past those of `kept`. */
volatile int sink;

#define TIMES_8(code) code code code code code code code code

static inline __attribute__((always_inline)) void churn(void)
{
	TIMES_8(TIMES_8(sink++;))
}

void dropped(void)
{
	TIMES_8(churn(); churn(); churn();)
}

__attribute__((noinline)) int kept(int count) { return sink * count; /* live */ }

int main(int argc, char **argv)
{
	return kept(argc);
}
