// The tests know what each function returns.
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#ifdef __clang__
#define GIVER __attribute__((noinline))
#else
#define GIVER __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

struct Point { int x, y; };
struct Pair { long first, second; };
struct Mixed { double real; long whole; };
struct Big { long a, b, c; };
// As small as a Pair, but returned in memory.
struct Guarded { long first, second; ~Guarded() { USE(first); } };
struct Holder { Guarded inner; };

GIVER Point point(int n) { return {n, -n}; }
GIVER Pair pair(int n) { return {n, 77}; }
GIVER Mixed mixed(int n) { return {0.5, n}; }
GIVER Big big(int n) { return {n, 2, 3}; }
GIVER Holder holder(int n) { return {{n, 6}}; }
GIVER __int128 wide(int n) { return (__int128)n << 64; }
GIVER std::string text(int n) { return std::string(n, 'z'); }
GIVER std::string_view viewed(int n) { return {"hello", (size_t)n}; }
GIVER std::optional<int> maybe(int n) { return n ? std::optional<int>(n + 1) : std::nullopt; }
GIVER std::unique_ptr<Point> owned(int n) { return std::make_unique<Point>(Point{n, 4}); }
GIVER double real(int n) { return n; }
GIVER void nothing(int n) { USE(n); }

int main(int count, char **)
{
	int three = count + 2;
	USE(point(three).y); USE(pair(three).first); USE(mixed(three).whole); USE(big(three).a);
	USE(holder(three).inner.first); USE((long)(wide(three) >> 64)); USE(text(three).size());
	USE(viewed(three).size()); USE(*maybe(three)); USE(maybe(three - 3).has_value()); USE(owned(three)->x);
	USE((long)real(three));
	nothing(three);
}
