/*
 * decode ELF_MACHINE ADDRESS_SIZE little|big|thumb
 * Reads lines of "ADDRESS HEX_BYTES", and prints "SIZE FLOW IS_CONDITIONAL TARGET" for each.
 */
#include "arch/instructions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const flow_names[] = {
	[FLOW_UNDECODABLE] = "undecodable",
	[FLOW_PLAIN] = "plain",
	[FLOW_NOP] = "nop",
	[FLOW_CALL] = "call",
	[FLOW_JUMP] = "jump",
	[FLOW_BRANCH] = "branch",
	[FLOW_INDIRECT_JUMP] = "indirect",
	[FLOW_RETURN] = "return",
	[FLOW_TRAP] = "trap",
};

static void decode_line(struct decoder *decoder, char *line)
{
	uint8_t code[32];
	size_t size = 0;
	uint64_t address = strtoull(line, &line, 16);
	while (size < sizeof(code) && *line == ' ')
		code[size++] = (uint8_t)strtoul(line, &line, 16);

	struct instruction read;
	decoder_read(decoder, (struct bytes){code, size}, address, DECODE_OPERANDS, &read);
	printf("%u %s %d ", read.size, flow_names[read.flow], read.is_conditional);
	if (read.has_target)
		printf("%" PRIx64 "\n", read.target);
	else
		puts("-");
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	struct arch arch = {.name = argv[1],
			    .elf_machine = (uint16_t)strtoul(argv[1], NULL, 0),
			    .address_size = (uint8_t)strtoul(argv[2], NULL, 0)};
	AUTO_DECODER struct decoder *decoder = NULL;
	AUTO_ERROR struct dwfind_error *error = decoder_open(
		&arch, strcmp(argv[3], "big") == 0, strcmp(argv[3], "thumb") == 0, &decoder);
	if (error) {
		puts(dwfind_error_message(error));
		return 1;
	}
	char line[256];
	while (fgets(line, sizeof(line), stdin))
		decode_line(decoder, line);
	return 0;
}
