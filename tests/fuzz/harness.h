/* What the fuzzers share. They run in the folder that scripts/fuzz-seeds fills. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/cursor.h"
#include "base/error.h"

#include <dwfind/target.h>

/* libFuzzer's side of the contract. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Mostly keeps each byte in its place, since a file of offsets does not survive a shift. */
size_t mutate_in_place(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Reads a string, which may be NULL, to its end, so that a stale or unended one is noticed. */
void touch(const char *string);
/* Both consume the error. An input may be refused, but the harness's own steps must work. */
bool succeeds(struct dwfind_error *error);
void require(struct dwfind_error *error);

/* With one thread, and no cache. */
struct dwfind_context *new_context(void);

struct input_file {
	int fd;
	const char *path;
};

/* A regular file that holds `bytes` until the next call. */
struct input_file input_file_of(struct bytes bytes);

/* Calls `ask` where `input` opens as an ELF file. */
void ask_of_image(struct bytes input, void (*ask)(struct dwfind_target *target));

/* Each runs one call of the library, and reads its result. */
void ask_lines(struct dwfind_target *target, const char *lines);
void ask_sites(struct dwfind_target *target, const char *point);
void ask_probe(struct dwfind_target *target, const char *text);
void ask_address(struct dwfind_target *target, const char *query);
void ask_oops(struct dwfind_target *target, char *log);
void ask_cfi(struct dwfind_target *target, const char *query);
/* `program` may be NULL. */
void ask_stacks(struct bytes input, const char *program);

#endif
