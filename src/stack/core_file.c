#include "stack/core_file.h"

#include "stack/thread.h"
#include "target/elf_file.h"

#include <gelf.h>
#include <sys/param.h>

enum {
	NOTE_ALIGNMENT = 4,
	SIGNAL_INFO_SIZE = 12,
	PROCESS_IDS_SIZE = 16, /* The process, its parent, its group and its session. */
	ARGUMENTS_SIZE = 80,
};

/* struct elf_prstatus */
static struct dwfind_error *read_thread(struct core_file *core, struct cursor note)
{
	const size_t word = core->arch->address_size;
	const size_t signal_masks_size = 2 * word, times_size = 8 * word;
	struct core_thread thread = {.registers.arch = core->arch};

	cursor_take(&note, SIGNAL_INFO_SIZE);
	thread.signal = cursor_u16(&note);
	cursor_take(&note, sizeof(uint16_t) + signal_masks_size);
	struct cursor ids = cursor_split(&note, PROCESS_IDS_SIZE);
	thread.tid = (int32_t)cursor_u32(&ids);
	cursor_take(&note, times_size);
	registers_load(&thread.registers, core->arch->frames->core_layout, cursor_rest(&note));
	return thread.registers.has_pc ? VECTOR_PUSH(&core->threads, thread) : NULL;
}

/* struct elf_prpsinfo. Its first fields vary in size between machines, so count from its end. */
static void read_process(struct core_file *core, struct cursor note)
{
	cursor_take(&note, cursor_left(&note) - (PROCESS_IDS_SIZE + COMMAND_SIZE + ARGUMENTS_SIZE));
	struct cursor ids = cursor_split(&note, PROCESS_IDS_SIZE);
	core->pid = (int32_t)cursor_u32(&ids);
	const uint8_t *command = cursor_take(&note, COMMAND_SIZE);
	if (command)
		memcpy(core->command, command, COMMAND_SIZE);
}

static struct dwfind_error *read_note(struct core_file *core, uint32_t type, struct cursor note)
{
	struct core_thread *thread =
		core->threads.count ? &core->threads.items[core->threads.count - 1] : NULL;
	switch (type) {
	case NT_PRSTATUS:
		return read_thread(core, note);
	case NT_FPREGSET:
		if (!thread)
			break;
		thread->vector_state = cursor_rest(&note);
		registers_load(&thread->registers, core->arch->frames->core_float_layout,
			       thread->vector_state);
		break;
	case NT_SIGINFO:
		if (thread)
			thread->signal_info = cursor_rest(&note);
		break;
	case NT_PRPSINFO:
		read_process(core, note);
		break;
	case NT_AUXV:
		core->auxiliary_vector = cursor_rest(&note);
		break;
	case NT_FILE:
		core->mapped_files = cursor_rest(&note);
		break;
	default:
		break;
	}
	return NULL;
}

static struct cursor split_padded(struct cursor *notes, uint32_t size)
{
	struct cursor part = cursor_split(notes, size);
	cursor_take(notes, MIN(cursor_left(notes), -size % NOTE_ALIGNMENT));
	return part;
}

struct dwfind_error *core_refuse_kernel(void)
{
	return error_new(DWFIND_ERROR_UNREADABLE,
			 "it is a kernel's vmcore, and dwfind reads only the cores of processes; "
			 "open it with `drgn -c` or `crash`");
}

static bool is_owner(struct cursor owner, const char *name)
{
	return bytes_equal(cursor_rest(&owner),
			   (struct bytes){(const uint8_t *)name, strlen(name) + 1});
}

/* libelf gives no notes at all from a segment that is cut off. */
static struct dwfind_error *read_notes(struct core_file *core, struct bytes segment)
{
	struct cursor notes = cursor_over(segment, core->arch->big_endian);
	while (cursor_left(&notes)) {
		uint32_t owner_size = cursor_u32(&notes);
		uint32_t note_size = cursor_u32(&notes);
		uint32_t type = cursor_u32(&notes);
		struct cursor owner = split_padded(&notes, owner_size);
		struct cursor note = split_padded(&notes, note_size);
		/* The second comes from QEMU's dump of a whole guest. */
		if (is_owner(owner, "VMCOREINFO") || is_owner(owner, "QEMU"))
			return core_refuse_kernel();
		if (!notes.failed && is_owner(owner, "CORE"))
			TRY(read_note(core, type, note));
	}
	return NULL;
}

static struct dwfind_error *read_segment(struct core_file *core, struct bytes file,
					 const GElf_Phdr *header)
{
	uint64_t offset = MIN(header->p_offset, file.size);
	struct bytes contents = bytes_part(file, offset, MIN(header->p_filesz, file.size - offset));
	core->is_cut_off |= contents.size < header->p_filesz;
	if (header->p_type == PT_NOTE)
		return read_notes(core, contents);
	if (header->p_type != PT_LOAD)
		return NULL;
	return VECTOR_PUSH(&core->segments,
			   (struct core_segment){header->p_vaddr, header->p_memsz,
						 header->p_flags & PF_X, contents});
}

static int compare_segments(const void *a, const void *b)
{
	return ORDER(((const struct core_segment *)a)->address,
		     ((const struct core_segment *)b)->address);
}

static struct dwfind_error *read_header(int fd, struct core_file *core)
{
	GElf_Ehdr header;
	start_libelf();
	core->elf = TRY_ELFUTILS(elf_begin(fd, ELF_C_READ_MMAP, NULL));
	if (!core->elf || !gelf_getehdr(core->elf, &header))
		return error_new(DWFIND_ERROR_UNREADABLE, "its ELF header is damaged");
	if (header.e_type != ET_CORE)
		return error_suggest(error_new(DWFIND_ERROR_UNREADABLE,
					       "it is an ELF file, but no core; give the core"),
				     REMEDY(NAME_PROGRAM, NULL));
	uint8_t address_size = (uint8_t)gelf_fsize(core->elf, ELF_T_ADDR, 1, EV_CURRENT);
	core->arch = arch_for_elf(header.e_machine, address_size,
				  header.e_ident[EI_DATA] == ELFDATA2MSB);
	if (!core->arch)
		return error_new(DWFIND_ERROR_UNREADABLE,
				 "it is a core of ELF machine %u, which dwfind does not know",
				 header.e_machine);
	return NULL;
}

struct dwfind_error *core_file_read(int fd, struct core_file *core)
{
	TRY(read_header(fd, core));
	struct bytes file;
	size_t count;
	file.data = (const uint8_t *)TRY_ELFUTILS(elf_rawfile(core->elf, &file.size));
	if (!file.data || elf_getphdrnum(core->elf, &count) != 0)
		return error_new(DWFIND_ERROR_UNREADABLE, "its segments cannot be read: %s",
				 elf_errmsg(-1));
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(core->elf, (int)i, &header); i++)
		TRY(read_segment(core, file, &header));
	VECTOR_SORT(&core->segments, compare_segments);
	if (!core->threads.count)
		return error_new(
			DWFIND_ERROR_UNREADABLE,
			"it holds the registers of no thread, so it is damaged or cut off");
	return NULL;
}

void core_file_release(struct core_file *core)
{
	vector_release(&core->segments);
	vector_release(&core->threads);
	elf_end(core->elf);
}

const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address)
{
	const struct core_segment *items = core->segments.items;
	size_t past = PARTITION_POINT(i, core->segments.count, items[i].address <= address);
	return past && address - items[past - 1].address < items[past - 1].size ? &items[past - 1]
										: NULL;
}

struct bytes core_bytes_at(const struct core_file *core, uint64_t address)
{
	const struct core_segment *segment = core_segment_at(core, address);
	if (!segment)
		return (struct bytes){0};
	uint64_t offset = address - segment->address;
	return bytes_part(segment->dumped, offset, segment->dumped.size - offset);
}

static bool read_core(void *core, uint64_t address, void *buffer, size_t size)
{
	return copy_start(core_bytes_at(core, address), buffer, size);
}

struct memory core_memory(struct core_file *core)
{
	return (struct memory){read_core, core};
}

uint64_t core_auxiliary_value(const struct core_file *core, uint64_t type)
{
	struct cursor vector = cursor_over(core->auxiliary_vector, core->arch->big_endian);
	while (cursor_left(&vector)) {
		uint64_t key = cursor_uint(&vector, core->arch->address_size);
		uint64_t value = cursor_uint(&vector, core->arch->address_size);
		if (key == type)
			return value;
	}
	return 0;
}
