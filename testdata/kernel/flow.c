/* Each kind of control flow, for any machine. It is only ever disassembled. */
int global;

__attribute__((noinline)) int callee(int value)
{
	if (value > 99)
		__builtin_trap();
	return value ? global + value : 0;
}

int dispatch(int (*handler)(int), int kind, int count)
{
	int sum = 0;
	for (int i = 0; i < count; i++)
		sum += handler(i) + callee(i);
	switch (kind) {
	case 0:
		return callee(sum);
	case 1:
		return handler(sum);
	case 2:
		return sum * 3;
	case 3:
		return callee(7) + 1;
	case 4:
		return global;
	case 5:
		return sum - count;
	case 6:
		return callee(count) ^ sum;
	default:
		return -1;
	}
}
