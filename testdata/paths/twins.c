/* Two cases that say the same, which GCC gives one code. main() takes each once. */
volatile int sink;

__attribute__((noipa)) int use(int number)
{
	return sink = number;
}

__attribute__((noipa)) int twins(int command, int number)
{
	switch (command) {
	case 0:
		sink += 2;
		return -2; // alone
	case 4:
		use(number + 9);
		return -22; // first twin
	case 1:
		use(number + 9);
		return -22; // second twin
	}
	return use(number);
}

int main(void)
{
	twins(0, 1);
	twins(4, 1);
	twins(1, 1);
}
