#include "check/toolchain.h"

#include "base/error.h"

#include <fnmatch.h>

static const struct {
	const char *glob;
	unsigned lacks;
} additions[] = {
	{"_start", LACKS_DIE | LACKS_CFI},
	{"_init", LACKS_DIE | LACKS_CFI},
	{"_fini", LACKS_DIE | LACKS_CFI},
	{"call_weak_fn", LACKS_DIE | LACKS_CFI},
	{"__x86.get_pc_thunk.*", LACKS_DIE | LACKS_CFI},
	{"atexit", LACKS_DIE},
	{"_dl_relocate_static_pie", LACKS_DIE},
	{"__libc_csu_*", LACKS_DIE},
	{"__clang_call_terminate", LACKS_DIE},
	{"OUTLINED_FUNCTION_*", LACKS_DIE},
	{"_ZT[hvc]*", LACKS_DIE},
	{"__SCT__*", LACKS_DIE},
	{"e843419", LACKS_DIE | LACKS_CFI}, /* A veneer for a Cortex-A53 erratum. */
	{"load_gp", LACKS_CFI},
	{"frame_dummy", LACKS_CFI},
	{"register_tm_clones", LACKS_CFI},
	{"deregister_tm_clones", LACKS_CFI},
	{"__do_global_dtors_aux", LACKS_CFI},
	{"*_veneer", LACKS_CFI},
	{"__pfx_*", LACKS_CFI},
	{"__cfi_*", LACKS_CFI},
};

bool toolchain_symbol_lacks(const char *symbol, enum toolchain_lack lack)
{
	for (size_t i = 0; i < COUNT_OF(additions); i++)
		if ((additions[i].lacks & lack) && fnmatch(additions[i].glob, symbol, 0) == 0)
			return true;
	return false;
}
