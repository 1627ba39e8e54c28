#include "stack/vdso.h"

#include "target/addresses.h"
#include "target/symbols.h"

#include <link.h>
#include <sys/auxv.h>

/* x86 has a struct that starts with the address and the size. Others mark both ends. */
static const struct vdso_symbols {
	bool is_compatible;
	const char *first;
	const char *end; /* NULL where `first` is that struct. */
} spellings[] = {
	{false, "vdso64_image", NULL},	       {false, "vdso_image_64", NULL},
	{false, "vdso64_start", "vdso64_end"}, {false, "vdso_start", "vdso_end"},
	{true, "vdso32_image", NULL},	       {true, "vdso_image_32", NULL},
	{true, "vdso32_start", "vdso32_end"},
};

/* The section headers come last. */
struct bytes own_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
	return (struct bytes){(const uint8_t *)header, size};
}

/* 0 where there is no such symbol. */
static struct dwfind_error *address_of(struct image *kernel, const char *name, uint64_t *address)
{
	AUTO_VECTOR symbol_list found = {0};
	TRY(image_symbols_named(kernel, name, &found));
	*address = found.count ? found.items[0]->address : 0;
	return NULL;
}

static struct dwfind_error *bytes_by_symbols(struct image *kernel, const struct vdso_symbols *names,
					     struct bytes *vdso)
{
	const struct arch *arch = image_arch(kernel);
	uint64_t start, end;
	TRY(address_of(kernel, names->first, &start));
	if (!start || !arch)
		return NULL;
	if (names->end) {
		TRY(address_of(kernel, names->end, &end));
	} else {
		struct cursor fields = cursor_over(image_bytes_at(kernel, start), arch->big_endian);
		start = cursor_uint(&fields, arch->address_size);
		end = start + cursor_uint(&fields, arch->address_size);
	}
	*vdso = bytes_part(image_bytes_at(kernel, start), 0, end - start);
	return NULL;
}

struct dwfind_error *vdso_in_kernel(struct image *kernel, bool is_compatible, struct bytes *vdso)
{
	*vdso = (struct bytes){0};
	for (size_t i = 0; i < COUNT_OF(spellings) && !vdso->size; i++)
		if (spellings[i].is_compatible == is_compatible)
			TRY(bytes_by_symbols(kernel, &spellings[i], vdso));
	return NULL;
}
