#include <vector>

namespace depot {
struct Bin { int units; };
}

int main()
{
	std::vector<int>().push_back(1);
	std::vector<const char *>().push_back("a");
	std::vector<depot::Bin>().push_back({2});
}
