/* A marker that fires only while its semaphore is raised, and one that always does. */
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

__attribute__((section(".probes"))) volatile unsigned short shop_sale_semaphore;
__attribute__((section(".probes"))) volatile unsigned short shop_close_semaphore;

struct order {
	long id;
	short change;
};

int till = 4242;

__attribute__((noipa)) static void sell(const struct order *order, unsigned char count)
{
	if (shop_sale_semaphore)
		STAP_PROBE5(shop, sale, order->id, order->change, count, -7, till);
}

int main(void)
{
	sell(&(struct order){123456789012, -35}, 200);
	STAP_PROBE(shop, close);
	return 0;
}
