/* Decoding the fields of a record, whose layout depends on its event. */
#ifndef STACK_PERF_PERF_SAMPLE_H
#define STACK_PERF_PERF_SAMPLE_H

#include "stack/perf/perf_header.h"

enum {
	RECORD_CALLCHAIN_DEFERRED = 22, /* Newer than some kernel headers. */
};

/* What the event does not record is 0 or empty. It points into the record. */
struct perf_sample {
	const struct perf_event *event;
	unsigned mode; /* PERF_RECORD_MISC_KERNEL and the like. */
	uint64_t ip;
	int32_t pid;
	int32_t tid;
	uint64_t time;
	uint64_t period;
	/* Of 64-bit entries. */
	struct cursor kernel_chain;
	struct cursor user_chain;
	bool is_chain_full;	 /* As recorded in the sample. */
	uint64_t cookie;	 /* Where the user chain is deferred, what it will bear. */
	uint8_t address_size;	 /* Of the process, by the ABI of its registers. */
	struct cursor registers; /* 64 bits for each bit of the event's `user_registers`. */
	struct bytes stack;	 /* From the stack pointer up. */
};

/* False for a sample that is damaged, or of an unknown event. */
bool perf_sample_decode(const struct perf_header *header, const struct perf_record *record,
			struct perf_sample *sample);

struct perf_deferred_chain {
	int32_t tid;
	uint64_t cookie;
	struct bytes entries;
};

bool perf_deferred_chain_decode(const struct perf_header *header, const struct perf_record *record,
				struct perf_deferred_chain *chain);

/* The time of any of the kernel's records; 0 where it has none. */
uint64_t perf_record_time(const struct perf_header *header, const struct perf_record *record);

#endif
