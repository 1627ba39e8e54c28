// Members through base classes and references.
struct Counted { int count = 3; static int total; };
struct Named { virtual ~Named() = default; const char *name = "crate"; };
struct Shared { int shared = 9; };
struct Crate : Named, Counted, virtual Shared {
	explicit Crate(int &level) : level(level) {}
	int weigh(const Crate &other, long &extra) const;
	int &level;
	int weight = 40;
};
int Counted::total = 1;

namespace north { int ambiguous = 1; }
namespace south { int ambiguous = 2; }

static void consume(const void *pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

__attribute__((noinline)) int Crate::weigh(const Crate &other, long &extra) const
{
	consume(this);
	consume(&other);
	consume(&extra);
	return weight + north::ambiguous + south::ambiguous;
}

__attribute__((noinline)) int scale(int by) { consume(&by); return by; }
__attribute__((noinline)) long scale(long by) { consume(&by); return by; }

template <typename... Rest> __attribute__((noinline)) int pack(int first, Rest... rest)
{
	return (first + ... + rest);
}

int main(int argc, char **)
{
	int level = 12;
	long extra = -13;
	Crate one(level), two(level);
	two.weight = 50;
	return one.weigh(two, extra) + scale(argc + 1) + scale(argc + 2L) + pack(argc, argc + 1, argc + 2);
}
