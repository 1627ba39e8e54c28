/* Line rows that their address alone would give to the wrong function. */
volatile int sink;

#define DEFINE_CALL(name)                                                                          \
	static inline int do_##name(int value);                                                    \
	__attribute__((noinline)) int sys_##name(int value)                                        \
	{                                                                                          \
		return do_##name(value);                                                           \
	}                                                                                          \
	static inline int do_##name(int value)

DEFINE_CALL(echo)
{
	sink = value;
	sink = value + 1; /* wrapped */
	return sink;
}

int main(void)
{
	return sys_echo(0) != 1;
}
