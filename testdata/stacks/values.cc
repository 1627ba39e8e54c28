// Crashes in a method, under frames whose variables are known from this source.
#include <memory>
#include <optional>
#include <string>
#include <vector>

volatile int one = 1;
int *volatile nowhere;

template <typename... Values> inline __attribute__((always_inline)) void keep(Values &...values)
{
	const void *places[] = {&values...};
	__asm__ volatile("" : : "r"(places) : "memory");
}

// No unit defines the first, and the second is no stand-in for it.
namespace vendor { struct Base; }

struct Base {
	int id = 5;
};

struct Account : Base {
	std::string owner = "a name too long for the small buffer";
	std::vector<int> amounts{10, -20, 30};

	__attribute__((noinline)) int charge(const std::string &reason, int amount)
	{
		*nowhere = 1;
		__asm__ volatile("" : : "r"(this), "r"(&reason), "r"(amount) : "memory");
		return amount;
	}
};

template <typename... Rest> __attribute__((noinline)) int settle(Account &account, Rest... rest)
{
	std::optional<int> limit = one * 300, none;
	auto owned = std::make_unique<Base>();
	auto *opaque = reinterpret_cast<vendor::Base *>(&account);
	keep(limit, none, owned, opaque, rest...);
	int result = account.charge("rent", one * 42);
	keep(limit, none, owned, opaque, account, rest...);
	return result;
}

int main()
{
	Account account;
	return settle(account, one * 2, one * 3L);
}
