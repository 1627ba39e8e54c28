/* Keeps the kernel busy in a module: crc32_generic. */
#include <linux/if_alg.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
	static char data[1 << 16];
	struct sockaddr_alg address = {AF_ALG, "hash", .salg_name = "crc32-generic"};
	int algorithm = socket(AF_ALG, SOCK_SEQPACKET, 0);
	if (bind(algorithm, (struct sockaddr *)&address, sizeof(address)) != 0)
		return 1;
	int hash = accept(algorithm, NULL, NULL);
	while (clock() < CLOCKS_PER_SEC / 2)
		if (write(hash, data, sizeof(data)) < 0)
			return 1;
	return 0;
}
