#include "btf/btf_file.h"

#include "base/parallel.h"
#include "target/files.h"
#include "target/running_kernel.h"
#include "target/symbols.h"

#include <bpf/libbpf.h>
#include <sys/mman.h>
#include <unistd.h>

#define RUNNING_FOLDER "/sys/kernel/btf/"

/* A file of raw BTF, or else the bytes of a section. */
struct source {
	const char *path;
	struct bytes section;
};

/* A linker that knows nothing of BTF puts that of each object after the last. */
static bool has_more_units(struct bytes section, bool is_big_endian)
{
	struct cursor cursor = cursor_over(section, is_big_endian);
	cursor_take(&cursor, offsetof(struct btf_header, hdr_len));
	uint64_t end = cursor_u32(&cursor);
	cursor_take(&cursor, sizeof(uint32_t[2]));
	end += cursor_u32(&cursor);
	end += cursor_u32(&cursor);
	cursor = cursor_over(bytes_from(section, end), is_big_endian);
	return cursor_u16(&cursor) == BTF_MAGIC;
}

/* libbpf 1.1 declares btf__new_split(), but does not export it. */
static struct btf *parse_split_section(struct bytes section, struct btf *base)
{
	char path[sizeof("/proc/self/fd/-2147483648")];
	AUTO_CLOSE int fd = memfd_create("btf", MFD_CLOEXEC);
	if (fd < 0 || write(fd, section.data, section.size) != (ssize_t)section.size)
		return NULL;
	(void)snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return btf__parse_raw_split(path, base);
}

/* libbpf prints through one handler for the whole process, which may be the caller's. */
static struct btf *parse_quietly(struct source source, struct btf *base)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	HOLD_LOCK(&lock);
	libbpf_print_fn_t printer = libbpf_set_print(NULL);
	struct bytes section = source.section;
	struct btf *btf = !section.size ? btf__parse_raw_split(source.path, base)
			  : base	? parse_split_section(section, base)
					: btf__new(section.data, (uint32_t)section.size);
	libbpf_set_print(printer);
	return btf;
}

static struct dwfind_error *parse(struct source source, struct btf *base, struct btf **btf)
{
	if ((*btf = parse_quietly(source, base)))
		return NULL;
	if (errno == ENOMEM)
		return error_no_memory();
	if (errno == EINVAL || errno == EPROTO)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "the BTF in %s is damaged, or newer than this libbpf",
				 source.path);
	return error_new(DWFIND_ERROR_UNREADABLE, "cannot read the BTF in %s: %m", source.path);
}

static struct dwfind_error *parse_named_kernel(struct image *module, struct btf_file *file)
{
	struct image *kernel;
	TRY(image_open(image_context(module), image_kernel_path(module), &kernel));
	struct source source = {image_path(kernel), image_stored_section(kernel, ".BTF")};
	struct dwfind_error *error =
		source.section.size
			? parse(source, NULL, &file->base)
			: error_new(DWFIND_ERROR_MISSING_FILE,
				    "the BTF of %s builds on its kernel's, and %s has none",
				    image_path(module), source.path);
	image_close(kernel);
	return error;
}

/* For a module that is not loaded. */
static struct dwfind_error *parse_base(struct image *module, struct btf_file *file)
{
	struct source outline = {image_path(module), image_stored_section(module, ".BTF.base")};
	if ((file->has_outline = outline.section.size > 0))
		return parse(outline, NULL, &file->base);
	if (image_kernel_path(module))
		return parse_named_kernel(module, file);
	const char *running = running_kernel_release(&file->arena);
	const char *own = image_module_release(module, &file->arena);
	TRY_ALLOC(running && own);
	if (strcmp(own, running) == 0)
		return parse((struct source){.path = RUNNING_FOLDER "vmlinux"}, NULL, &file->base);
	return error_new(DWFIND_ERROR_MISSING_FILE,
			 "the BTF of %s builds on that of Linux %s; name that kernel too",
			 image_path(module), own);
}

/* A module numbers its types and strings on from its base's, so another base shifts them all. */
static struct dwfind_error *check_base(struct image *module, const struct btf_file *file)
{
	const struct symbols *symbols;
	TRY(image_symbols(module, &symbols));
	size_t functions = 0, known = 0, misfits = 0;
	for (uint32_t id = file->first_own; id < btf_file_end(file); id++) {
		const struct btf_type *function = btf_file_type(file, id);
		if (!btf_is_func(function))
			continue;
		const struct btf_type *prototype = btf_file_type(file, function->type);
		AUTO_VECTOR symbol_list found = {0};
		TRY(symbols_named(symbols, btf_file_name(file, function->name_off) ?: "", &found));
		functions++;
		known += found.count > 0;
		misfits += !prototype || !btf_is_func_proto(prototype);
	}
	if (misfits == 0 && 2 * known >= functions)
		return NULL;
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "the BTF of %s does not fit that of %s, which is of another build",
			 image_path(module), image_kernel_path(module) ?: "the running kernel");
}

static struct dwfind_error *read_section(struct image *image, struct source source,
					 struct btf_file *file)
{
	if (has_more_units(source.section, image_is_big_endian(image)))
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "the BTF in %s is that of several objects, one after another; "
				 "`pahole -J` makes one for the whole file",
				 source.path);
	if (image_kind(image) == IMAGE_MODULE && !image_is_plain_object(image))
		TRY(parse_base(image, file));
	return parse(source, file->base, &file->btf);
}

static struct dwfind_error *find_running(struct image *image, struct arena *arena,
					 const char **path)
{
	bool is_running;
	TRY(image_is_running(image, &is_running));
	if (is_running)
		TRY_ALLOC(*path = arena_printf(arena, RUNNING_FOLDER "%s",
					       image_module_name(image) ?: "vmlinux"));
	if (*path && !path_exists(*path))
		*path = NULL;
	return NULL;
}

static struct dwfind_error *read_file(struct image *image, struct btf_file *file)
{
	struct source own = {image_path(image), image_stored_section(image, ".BTF")}, running = {0};
	TRY(find_running(image, &file->arena, &running.path));
	if (running.path && image_kind(image) == IMAGE_MODULE)
		TRY(parse((struct source){.path = RUNNING_FOLDER "vmlinux"}, NULL, &file->base));
	if (running.path)
		TRY(parse(running, file->base, &file->btf));
	else if (own.section.size)
		TRY(read_section(image, own, file));
	file->first_own = file->base ? btf__type_cnt(file->base) : 1;
	file->address_size = image_address_size(image);
	file->basis = (struct basis){"btf", "parameters and types", "BTF", running.path ?: own.path,
				     "inlined copies, lines or locals"};
	return file->base && !running.path ? check_base(image, file) : NULL;
}

static void destroy(void *value)
{
	struct btf_file *file = value;
	btf__free(file->btf);
	btf__free(file->base);
	arena_release(&file->arena);
	free(file);
}

static struct dwfind_error *create(struct image *image, void **value)
{
	TRY_ALLOC(*value = calloc(1, sizeof(struct btf_file)));
	struct dwfind_error *error = read_file(image, *value);
	if (error)
		destroy(*value);
	return error;
}

struct dwfind_error *image_btf(struct image *image, const struct btf_file **file)
{
	static const struct image_extra kind = {create, destroy};
	void *value;
	*file = NULL;
	TRY(image_extra(image, &kind, &value));
	if (((const struct btf_file *)value)->btf)
		*file = value;
	return NULL;
}
