// The tests know what main() passes.
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#ifdef __clang__
#define TAKER __attribute__((noinline)) void
#else
#define TAKER __attribute__((noipa)) void
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

struct Point { int x, y; };
struct Named { std::string name; int id; virtual ~Named() {} };
struct Staff : Named { int id; std::vector<short> marks; static int count; };
enum class Mode : unsigned char { Fast = 200, Slow };
static void release(int *) {}

TAKER by_reference(const std::string &name, const std::vector<int> &numbers, const std::optional<int> &limit)
{
	USE(&name); USE(&numbers); USE(&limit);
}

TAKER by_value(std::string name, std::vector<int> numbers, std::optional<int> limit, std::string_view view,
	       std::unique_ptr<Point> owned)
{
	USE(&name); USE(&numbers); USE(limit.value_or(0)); USE(view.data()); USE(view.size()); USE(&owned);
}

TAKER pointers(const std::shared_ptr<std::string> &shared, const std::unique_ptr<int, void (*)(int *)> &custom)
{
	USE(&shared); USE(&custom);
}

TAKER nested(const std::vector<std::string> &words, const std::vector<Point> &points, const Staff &staff,
	     const std::optional<std::string> &maybe, const std::array<Mode, 2> &modes)
{
	USE(&words); USE(&points); USE(&staff); USE(&maybe); USE(&modes);
}

int main()
{
	std::string long_name = "a name that is too long to be kept in place";
	by_reference("short", {1, -2, 3}, 7);
	by_reference(long_name, {}, std::nullopt);
	by_reference(std::string("a\0b", 3), std::vector<int>(100, 4), 0);
	by_value("short", {1, -2, 3}, 7, std::string_view("viewed and more", 6), std::make_unique<Point>(Point{3, 4}));
	by_value(long_name, {5, 6}, std::nullopt, {}, nullptr);
	int held = 42;
	pointers(std::make_shared<std::string>("shared"), {&held, release});
	Staff staff;
	staff.name = "Ada", staff.Named::id = 1, staff.id = 2, staff.marks = {8, 9};
	nested({"one", long_name}, {{1, 2}, {3, 4}}, staff, "here", {Mode::Slow, Mode::Fast});
}
