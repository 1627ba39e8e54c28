// Names that the two demanglers spell differently, and a frame with variables for FRAME.
#include <cstddef>

namespace yard {
int gates[6] = {1};
template <class T> struct Crate { T content; };

template <class T> __attribute__((noinline)) T open(Crate<Crate<T>> &crate, std::nullptr_t)
{
	return crate.content.content + gates[2];
}
}

static __attribute__((noinline)) int count_up(int limit)
{
	volatile int total = 0;
	for (int i = 0; i < limit && total < 90; i++) total = total + i;
	return total;
}

inline __attribute__((noinline)) int apply(int seed)
{
	auto first = [](int x) __attribute__((noinline)) { return x * 3; };
	auto second = [](long x) __attribute__((noinline)) { return x + yard::gates[1]; };
	return first(seed) + (int)second(seed);
}

int main(int count, char **)
{
	yard::Crate<yard::Crate<long>> crate = {{count}};
	return (int)yard::open(crate, nullptr) + count_up(count) + apply(count);
}
