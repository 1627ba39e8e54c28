/* Which code is mapped where in one address space. A zeroed space is empty. */
#ifndef STACK_MAPPINGS_H
#define STACK_MAPPINGS_H

#include "stack/modules.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* Of `start` in the module. */
	struct module *module;
};

struct address_space {
	VECTOR(struct mapping) mappings; /* Sorted, and apart. */
	/* The process, and the one whose mappings it started with. 0 where unknown. */
	int32_t pid;
	int32_t parent_pid;
};

/* Replaces what it overlaps. With no module it only removes that. An empty range does nothing. */
MUST_USE struct dwfind_error *space_map(struct address_space *space, struct mapping mapping);
MUST_USE struct dwfind_error *space_copy(struct address_space *to,
					 const struct address_space *from);
void space_release(struct address_space *space);

/* Gives anonymous code back to its files; see target/moved_code.h. `files` has their data too. */
MUST_USE struct dwfind_error *space_find_moved_code(struct modules *modules,
						    struct address_space *space,
						    const struct address_space *files);
/* As space_map(), where a recording tells of anonymous code and of no file's data. */
MUST_USE struct dwfind_error *
space_map_anonymous(struct modules *modules, struct address_space *space, struct mapping mapping);

/* NULL where no code is mapped. */
const struct mapping *space_find(const struct address_space *space, uint64_t address);

/* The machine of the file at `address`, else of the first that opens; else NULL. */
MUST_USE struct dwfind_error *space_arch(struct modules *modules, const struct address_space *space,
					 uint64_t address, const struct arch **arch);

/* A return address without its signature or Thumb bit. */
uint64_t space_plain_address(const struct address_space *space, const struct arch *arch,
			     uint64_t address);

#endif
