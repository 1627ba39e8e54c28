// Keeps the templates of the standard library busy until it is stopped.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

struct Shape {
	virtual ~Shape() = default;
	virtual double area(double scale) const = 0;
};

struct Polygon : Shape {
	std::vector<std::pair<double, double>> corners;

	explicit Polygon(int sides)
	{
		for (int i = 0; i < sides; i++)
			corners.emplace_back(std::cos(i * 6.28 / sides), std::sin(i * 6.28 / sides));
	}

	double area(double scale) const override
	{
		double sum = 0;
		for (size_t i = 1; i < corners.size(); i++)
			sum += corners[i - 1].first * corners[i].second * scale;
		return sum;
	}
};

static std::map<std::string, int> count_words(const std::string &text, const std::regex &word)
{
	std::map<std::string, int> counts;
	for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at)
		counts[at->str(1)] += at->length(2);
	return counts;
}

static double measure(int round, const std::function<double(const Shape &)> &how)
{
	std::unordered_map<int, std::shared_ptr<Shape>> shapes;
	std::vector<double> areas;
	for (int i = 0; i < 150; i++)
		shapes[i * round] = std::make_shared<Polygon>(3 + i % 9);
	for (const auto &[key, shape] : shapes)
		areas.push_back(how(*shape) + key % 7);
	std::stable_sort(areas.begin(), areas.end());
	return std::accumulate(areas.begin(), areas.end(), 0.0);
}

int main()
{
	for (int round = 1;; round++) {
		std::string text;
		for (int i = 0; i < 40; i++)
			text += "word" + std::string(1, 'a' + i * round % 26) + std::to_string(i) + " ";
		std::regex word("([a-z]+)(\\d+|x{2,3})\\s");
		double scale = count_words(text, word).size();
		if (measure(round, [scale](const Shape &shape) { return shape.area(scale); }) == -1)
			return 1;
	}
}
