// Values that are reached through casts, addresses and containers.
#include <stddef.h>

struct link { link *next; };
struct head { int family; };
struct parcel { head common; long weight; link chain[2]; const char *label; };
typedef parcel *parcel_ref;
enum level { LOW = 1, HIGH = 300 };

namespace post { struct stamp { short price; struct ink { char colour; }; }; }
struct left { long a; };
struct right { long b; };
struct both : left, right { long c; };

extern "C" __attribute__((noinline, used)) long sort(head *common, link *node, void *opaque, right *half, int negative, const char **names)
{
	asm volatile("" : : "r"(common), "r"(node), "r"(opaque), "r"(half), "r"(negative), "r"(names) : "memory");
	return 1;
}

extern "C" __attribute__((noinline, used)) parcel *pick(parcel *from)
{
	asm volatile("" : "+r"(from) : : "memory");
	return from;
}

post::stamp stamp = {-25};
post::stamp::ink ink;
level urgency = HIGH;
both pair;
const char *names[] = {"first", "second"};

int main()
{
	parcel box = {{7}, 900, {}, "fragile"};
	parcel_ref volatile held = &box;
	pair.a = 1, pair.b = 2, pair.c = 3;
	return sort(&box.common, &box.chain[1], &stamp, &pair, -300, names) == pick(held)->weight;
}
