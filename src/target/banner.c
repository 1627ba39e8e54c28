#include "target/banner.h"

#include "target/symbols.h"

struct dwfind_error *kernel_banner(struct image *kernel, const char **banner)
{
	const struct symbols *symbols;
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols(kernel, &symbols));
	TRY(symbols_named(symbols, "linux_banner", &found));
	*banner = found.count > 0 ? string_at(image_bytes_at(kernel, found.items[0]->address), 0)
				  : "";
	return NULL;
}
