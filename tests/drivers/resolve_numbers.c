/*
 * resolve_numbers FILE HEX...
 * Through the public interface, prints the frames of each number on one line, or "error CODE".
 */
#include <dwfind/address.h>
#include <stdio.h>
#include <stdlib.h>

static void print_answer(const struct dwfind_address *address)
{
	if (address->error)
		printf("error %d", dwfind_error_code(address->error));
	for (const struct dwfind_source_frame *frame = address->frames; frame; frame = frame->next)
		printf("%s:%u ", frame->function, frame->line);
	putchar('\n');
}

int main(int argc, char **argv)
{
	uint64_t numbers[16];
	size_t count = 0;
	if (argc < 2)
		return 2;
	for (int i = 2; i < argc && count < sizeof(numbers) / sizeof(*numbers); i++)
		numbers[count++] = strtoull(argv[i], NULL, 16);

	struct dwfind_context *context = NULL;
	struct dwfind_target *target = NULL;
	struct dwfind_addresses *addresses = NULL;
	struct dwfind_error *error = dwfind_context_new(&context);
	if (!error)
		error = dwfind_target_open(context, argv[1], &target);
	if (!error)
		error = dwfind_resolve_numbers(target, numbers, count, NULL, &addresses);
	for (size_t i = 0; !error && i < addresses->count; i++)
		print_answer(addresses->items[i]);

	int status = error != NULL;
	dwfind_error_free(error);
	dwfind_addresses_free(addresses);
	dwfind_target_close(target);
	dwfind_context_free(context);
	return status;
}
