// Each name here is also a global's. Which one is meant depends on where it is used.
int count = 1, level = 2, total = 3, limit = 4, held = 5;

static void consume(const void *pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

namespace depot {
int level = 20;
namespace { int hidden = 21; }

__attribute__((noinline)) int fill()
{
	consume(&hidden);
	return level + hidden;
}
}

struct Base {
	static int total;
	int count = 10;
};
int Base::total = 30;

struct Bin : Base {
	static const int limit = 40;
	int sizes[2] = {50, 51};

	__attribute__((noinline)) int weigh()
	{
		consume(this);
		return count + total + limit;
	}

	__attribute__((noinline)) static int room()
	{
		consume(&total);
		return limit - total;
	}

	__attribute__((noinline)) int later(int held, int level)
	{
		auto work = [this, held]() __attribute__((noinline)) {
			consume(&held);
			return count + held;
		};
		return work() + level;
	}
};

int main(int argc, char **)
{
	Bin bin;
	return depot::fill() + Bin::room() + bin.weigh() + bin.later(argc + 59, argc);
}
