/*
 * decode ELF_MACHINE ADDRESS_SIZE little|big|thumb [details]
 * Reads lines of "ADDRESS HEX_BYTES", and prints "SIZE FLOW IS_CONDITIONAL TARGET" for each;
 * or with "details", a JSON object of what it reads, writes and tests.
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

static void print_details(const struct arch *arch, const struct instruction *read)
{
	printf("{\"read\": %u, \"written\": %u, \"flags_read\": %u, \"flags_written\": %u, "
	       "\"loads\": %d, \"stores\": %d, \"operands\": [",
	       read->registers_read, read->registers_written, read->flags_read, read->flags_written,
	       read->loads, read->stores);
	for (unsigned i = 0; i < read->operand_count; i++) {
		const struct operand *operand = &read->operands[i];
		printf("%s[\"%c\", %d, %d, %u, %" PRId64 ", %u]", i ? ", " : "",
		       "?rim"[operand->kind], operand -> base, operand -> index, operand -> shift,
		       operand -> value, operand -> size);
	}
	struct bit_test test = {0};
	if (condition_is_known(read->condition))
		test = condition_bit_test(arch, read->condition);
	printf("], \"tested\": %d, \"negated\": %d, \"cases\": [",
	       condition_tests_register(read->condition) ? read->condition.tested_register
							 : NO_REGISTER,
	       test.is_negated);
	for (size_t i = 0; i < test.count; i++)
		printf("%s[%" PRIu64 ", %" PRIu64 "]", i ? ", " : "", test.items[i].mask,
		       test.items[i].value);
	puts("]}");
}

static struct instruction decode_line(struct decoder *decoder, char *line)
{
	uint8_t code[32];
	size_t size = 0;
	uint64_t address = strtoull(line, &line, 16);
	while (size < sizeof(code) && *line == ' ')
		code[size++] = (uint8_t)strtoul(line, &line, 16);

	struct instruction read;
	decoder_read(decoder, (struct bytes){code, size}, address, DECODE_OPERANDS, &read);
	return read;
}

static void print_flow(struct instruction read)
{
	printf("%u %s %d ", read.size, flow_names[read.flow], read.is_conditional);
	if (read.has_target)
		printf("%" PRIx64 "\n", read.target);
	else
		puts("-");
}

int main(int argc, char **argv)
{
	if (argc < 4)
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
	while (fgets(line, sizeof(line), stdin)) {
		struct instruction read = decode_line(decoder, line);
		if (argc > 4)
			print_details(&arch, &read);
		else
			print_flow(read);
	}
	return 0;
}
