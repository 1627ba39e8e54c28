/* Parameters and members of each kind, and functions whose parameters BTF cannot place. */
#define KEPT __attribute__((noinline))

struct shelf;
enum state { CLOSED = -1, OPEN = 4 };

typedef struct item {
	short grid[6];
	int small : 5;
	enum state state;
	union {
		const char *label;
		long word;
	};
	struct shelf *shelf;
	struct link { struct link *next; } link;
} item_t;

struct flexible { long a, b; char rest[]; };
struct raised { long a; } __attribute__((aligned(16)));

volatile long sink;
struct shelf *find_shelf(void);

KEPT short sell(item_t *item, void *opaque, struct link *link, double price)
{
	__asm__ volatile("" : : "r"(item) : "memory"); /* So that the caller fills all of it in. */
	long local = sink + item->word;
	sink = local + (long)opaque + (long)link + price;
	return -7;
}

KEPT void after_flexible(int first, struct flexible record, int last) { sink = first + last; }
KEPT void after_raised(int first, struct raised record, int last) { sink = first + last; }
static KEPT void cloned(int unused, int used) { sink = used; }
static KEPT void twin(int left, int right) { sink = left - right; }

int main(void)
{
	item_t item = {{1, 2, 3, 4, 5, 6}, -3, CLOSED, {"tea"}, find_shelf()};
	sell(&item, &item, &item.link, 1.5);
	cloned(sink, sink);
	twin(sink, sink);
	return 0;
}
