/* The descriptors, and shorthand for writing them. Other folders use arch_for_elf(). */
#ifndef ARCH_MACHINES_H
#define ARCH_MACHINES_H

#include "arch/frames.h"
#include "base/error.h"

#include <elf.h>

extern const struct arch arch_aarch64;
extern const struct arch arch_arm;
extern const struct arch arch_i386;
extern const struct arch arch_ppc64le;
extern const struct arch arch_riscv64;
extern const struct arch arch_s390x;
extern const struct arch arch_x86_64;

enum frame_phase x86_phase_at(struct bytes code, size_t offset);

/* clang-format off */
#define GENERAL(abi, kernel) {.name = (abi), .tracefs = "%" kernel}
#define PLAIN(abi) GENERAL(abi, abi)
#define SPECIAL(abi) {.name = (abi)}
#define WIDE(abi) {.name = (abi), .is_vector = true}

#define SERIES_0_7(kind, prefix) \
	kind(prefix "0"), kind(prefix "1"), kind(prefix "2"), kind(prefix "3"), \
	kind(prefix "4"), kind(prefix "5"), kind(prefix "6"), kind(prefix "7")
#define SERIES_8_15(kind, prefix) \
	kind(prefix "8"), kind(prefix "9"), kind(prefix "10"), kind(prefix "11"), \
	kind(prefix "12"), kind(prefix "13"), kind(prefix "14"), kind(prefix "15")
#define SERIES_16_30(kind, prefix) \
	kind(prefix "16"), kind(prefix "17"), kind(prefix "18"), kind(prefix "19"), \
	kind(prefix "20"), kind(prefix "21"), kind(prefix "22"), kind(prefix "23"), \
	kind(prefix "24"), kind(prefix "25"), kind(prefix "26"), kind(prefix "27"), \
	kind(prefix "28"), kind(prefix "29"), kind(prefix "30")
#define SERIES_0_15(kind, prefix) SERIES_0_7(kind, prefix), SERIES_8_15(kind, prefix)
#define SERIES_16_31(kind, prefix) SERIES_16_30(kind, prefix), kind(prefix "31")
#define SERIES_0_31(kind, prefix) SERIES_0_15(kind, prefix), SERIES_16_31(kind, prefix)

#define NUMBERS_0_14 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
#define NUMBERS_16_31 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define NUMBERS_0_31 NUMBERS_0_14, 15, NUMBERS_16_31
#define SKIP_4 LAYOUT_SKIP, LAYOUT_SKIP, LAYOUT_SKIP, LAYOUT_SKIP

#define CODE(string) {(const uint8_t *)(string), sizeof(string) - 1}
#define REGISTER_LIST(...) \
	{(const uint16_t[]){__VA_ARGS__}, COUNT_OF(((const uint16_t[]){__VA_ARGS__}))}
/* clang-format on */

#endif
