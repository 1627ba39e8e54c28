/* Sells three things, the first of which an argument may name. An unknown one crashes it. */
#include <string.h>

enum kind {
	FOOD,
	TOOL
};

struct item {
	const char *name;
	enum kind kind;
	int cents;
};

struct item items[] = {{"fig", FOOD, 40}, {"plum", FOOD, 25}, {"saw", TOOL, 1900}};
volatile int till, gifts;

static int discount(const struct item *item, int count)
{
	if (count < 10)
		return 0;
	if (item->kind == TOOL)
		return 0;
	gifts++;
	return item->cents;
}

__attribute__((noinline)) int price(const struct item *item, int count)
{
	int full = item->cents * count;
	return full - discount(item, count);
}

__attribute__((noinline)) void sell(const char *name, int count)
{
	const struct item *found = NULL;
	for (size_t i = 0; i < sizeof(items) / sizeof(*items); i++)
		if (strcmp(items[i].name, name) == 0)
			found = &items[i];
	till += price(found, count);
}

int main(int argc, char **argv)
{
	sell(argc > 1 ? argv[1] : "fig", 12);
	sell("plum", 3);
	sell("saw", 10);
	return 0;
}
