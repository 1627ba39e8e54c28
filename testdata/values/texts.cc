// Strings that have a length.
#include <string>
#include <string_view>

extern "C" __attribute__((noipa)) int greet(const std::string &whole, std::string_view part)
{
	return whole.size() == part.size();
}

int main()
{
	std::string text = "longer_than_the_small_buffer";
	return greet(text, std::string_view(text).substr(7, 4));
}
