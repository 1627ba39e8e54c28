/* Start-up code, thunks and stubs: the toolchain adds them, so their defects are no finding. */
#ifndef CHECK_TOOLCHAIN_H
#define CHECK_TOOLCHAIN_H

#include <stdbool.h>

enum toolchain_lack {
	LACKS_DIE = 1 << 0,
	LACKS_CFI = 1 << 1,
};

bool toolchain_symbol_lacks(const char *symbol, enum toolchain_lack lack);

#endif
