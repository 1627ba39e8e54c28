// Each function that a test names is on one line, with a tag in a comment.
#include <cstddef>
#include <string>
#include <vector>

#define KEEP __attribute__((noinline))
volatile long sink;

namespace depot
{
inline namespace v2
{
KEEP void audit() { sink = 1; } // audit
}

struct Bin {
	int level = 0;
	KEEP Bin(int start) : level(start) { sink = 2; } // constructor
	KEEP ~Bin() { sink = 3; } // destructor
	KEEP int fill(int units) { return level += units; } // fill-int
	KEEP int fill(const char *label) { return level += *label; } // fill-const-text
	KEEP int fill(char *label) { return level -= *label; } // fill-text
	KEEP int fill(std::size_t a, unsigned char b) { return level += a * b; } // fill-size
	KEEP int fill(const std::string &name) { return level += name.size(); } // fill-string
	KEEP int fill(const std::vector<int> &all) { return level ^= all.size(); } // fill-vector
	KEEP int peek() const { return level + sink; } // peek-const
	KEEP int peek() { return level - sink; } // peek
	KEEP int operator+(int n) { return level + n; } // plus
	KEEP int operator+=(int n) { return level += 2 * n; } // plus-assign
	KEEP int operator*(int n) { return level * n; } // times
	KEEP int operator<(int n) { return level < n; } // less
	KEEP int operator<<(int n) { return level << n; } // shift
	KEEP int operator()(int n) { return level % n; } // call
	KEEP int operator[](int n) { return level / n; } // index
	KEEP operator long() { return level * 9; } // to-long
	KEEP static void *operator new(std::size_t n) { return ::operator new(n + 1); } // new
};

template <class T> KEEP T twice(T v) { sink = 4; return v + v; } // twice

template <class T> struct Box {
	T held;
	KEEP T open() { sink = 5; return held; } // open
};
}

namespace
{
KEEP int hidden(int n) { return sink += n; } // hidden
}

KEEP int fill(long raw) { return sink = raw; } // fill-global

int main(int argc, char **argv)
{
	auto first = [](int n) KEEP { return sink += n * 3; }; // first-lambda
	auto second = [&](int n) { return sink += n * argc; }; // second-lambda
	depot::audit();
	depot::Bin bin(argc);
	depot::Bin *other = new depot::Bin(argc);
	const depot::Bin &fixed = *other;
	depot::Box<int> small{argc};
	depot::Box<unsigned long> large{sizeof(argv)};
	sink = bin.fill(argc) + bin.fill("a") + bin.fill(argv[0]) + bin.fill(sink, argc);
	sink = bin.fill(std::string(argv[0])) + bin.fill(std::vector<int>(argc));
	sink = fixed.peek() + bin.peek() + (bin + argc) + (bin += argc) + bin * argc;
	sink = (bin < argc) + (bin << argc) + bin(argc) + bin[argc] + long(bin);
	sink = depot::twice(argc) + depot::twice<long>(argc) + small.open() + large.open();
	sink = hidden(argc) + fill(argc) + first(argc) + second(argc);
	return 0;
}
