#include "capture/isolate/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef SYS_mmap2
#define MAP_CALL SYS_mmap2
#else
#define MAP_CALL SYS_mmap
#endif

enum {
	SCRATCH_SIZE = 3 * PATH_MAX,
	SCRATCH_ALIGNMENT = 16,
	NO_CALL = -1,
	HIGHEST_ERRNO = 4095
};

#if defined(__x86_64__) && defined(__LP64__)
#include <sys/reg.h>

static const int arguments[CALL_ARGUMENTS] = { RDI, RSI, RDX, R10, R8, R9 }, result_register = RAX;

static void set_number(struct tracee *tracee, long number)
{
	tracee->changed.words[ORIG_RAX] = (unsigned long)number;
}

static void step_back(struct registers *registers)
{
	registers->words[RAX] = registers->words[ORIG_RAX];
	registers->words[RIP] -= 2;
}
#else
static const int arguments[CALL_ARGUMENTS] = { 0, 1, 2, 3, 4, 5 }, result_register = 0;

#ifdef __arm__
static void set_number(struct tracee *tracee, long number)
{
	ptrace(PTRACE_SET_SYSCALL, tracee->id, 0L, number);
}

static void step_back(struct registers *registers)
{
	const unsigned pc = 15, cpsr = 16, thumb = 1U << 5;

	registers->words[pc] -= registers->words[cpsr] & thumb ? 2 : 4;
}
#else
static void set_number(struct tracee *tracee, long number)
{
	int value = (int)number;

	ptrace(PTRACE_SETREGSET, tracee->id, (long)NT_ARM_SYSTEM_CALL,
	       &(struct iovec){ &value, sizeof(value) });
}

static void step_back(struct registers *registers)
{
	const unsigned pc = 32;

	registers->words[pc] -= 4;
}
#endif
#endif

bool tracee_is_supported(void)
{
#if (defined(__x86_64__) && defined(__LP64__)) || defined(__aarch64__) || defined(__arm__)
	return true;
#else
	return false;
#endif
}

static bool get_registers(const struct tracee *tracee, struct registers *registers)
{
	struct iovec place = { registers->words, sizeof(registers->words) };
	bool ok = !ptrace(PTRACE_GETREGSET, tracee->id, (long)NT_PRSTATUS, &place);

	registers->size = place.iov_len;
	return ok;
}

/* This and the like fail only if the thread was killed, and then it makes no call. */
static void set_registers(const struct tracee *tracee, struct registers *registers)
{
	ptrace(PTRACE_SETREGSET, tracee->id, (long)NT_PRSTATUS,
	       &(struct iovec){ registers->words, registers->size });
}

void tracee_forget_memory(struct tracee *tracee)
{
	if (tracee->memory >= 0)
		close(tracee->memory);
	tracee->memory = -1;
	tracee->scratch = 0;
	tracee->state = CALL_UNCHANGED;
}

bool tracee_begin_call(struct tracee *tracee)
{
	char path[sizeof("/proc/-2147483648/mem")];

	if (!get_registers(tracee, &tracee->at_entry))
		return false;
	tracee->changed = tracee->at_entry;
	tracee->state = CALL_UNCHANGED;
	tracee->scratch_used = 0;
	tracee->new_number = 0;
	if (tracee->memory < 0) {
		snprintf(path, sizeof(path), "/proc/%d/mem", tracee->id);
		tracee->memory = open(path, O_RDWR | O_CLOEXEC);
	}
	if (tracee->memory >= 0)
		return true;
	int error = errno;

	/* It may have been killed just now. */
	errno = get_registers(tracee, &tracee->changed) ? error : ESRCH;
	return false;
}

static void ask_for_scratch(struct tracee *tracee)
{
	const unsigned long values[CALL_ARGUMENTS] = {
		0, SCRATCH_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, ULONG_MAX, 0
	};

	for (int i = 0; i < CALL_ARGUMENTS; i++)
		tracee->changed.words[arguments[i]] = values[i];
	tracee->new_number = MAP_CALL;
	tracee->state = CALL_GETS_SCRATCH;
}

void tracee_resume_call(struct tracee *tracee)
{
	if (tracee->state == CALL_CHANGED && !tracee->scratch)
		ask_for_scratch(tracee);
	if (tracee->new_number)
		set_number(tracee, tracee->new_number);
	if (tracee->state != CALL_UNCHANGED)
		set_registers(tracee, &tracee->changed);
	bool stops_at_end = tracee->state == CALL_CHANGED || tracee->state == CALL_GETS_SCRATCH;

	ptrace(stops_at_end ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, 0L, 0L);
}

/* The program relies on its registers, and so does the kernel when it restarts a call. */
void tracee_end_call(struct tracee *tracee)
{
	struct registers now;

	if (!get_registers(tracee, &now))
		return;
	unsigned long result = now.words[result_register];

	if (tracee->state == CALL_GETS_SCRATCH && result < ULONG_MAX - HIGHEST_ERRNO) {
		tracee->scratch = result;
		step_back(&tracee->at_entry);
	} else {
		tracee->at_entry.words[result_register] = result;
	}
	set_registers(tracee, &tracee->at_entry);
	ptrace(PTRACE_CONT, tracee->id, 0L, 0L);
}

unsigned long tracee_argument(const struct tracee *tracee, int index)
{
	return tracee->at_entry.words[arguments[index]];
}

void tracee_set_argument(struct tracee *tracee, int index, unsigned long value)
{
	if (tracee->state == CALL_ANSWERED)
		return;
	tracee->changed.words[arguments[index]] = value;
	tracee->state = CALL_CHANGED;
}

void tracee_pass(struct tracee *tracee, int index, const void *data, size_t size)
{
	unsigned long address = tracee->scratch + tracee->scratch_used;

	tracee->scratch_used += (size + SCRATCH_ALIGNMENT - 1) & ~(size_t)(SCRATCH_ALIGNMENT - 1);
	if (tracee->scratch && !tracee_write(tracee, address, data, size))
		tracee_answer(tracee, -EFAULT);
	tracee_set_argument(tracee, index, address);
}

void tracee_answer(struct tracee *tracee, long result)
{
	tracee->changed = tracee->at_entry;
	tracee->changed.words[result_register] = (unsigned long)result;
	tracee->new_number = NO_CALL;
	tracee->state = CALL_ANSWERED;
}

/* Arm's pointers may carry a tag in their top byte. */
static off64_t offset_of(unsigned long address)
{
	return (off64_t)(address & (UINT64_MAX >> CHAR_BIT));
}

bool tracee_read(const struct tracee *tracee, unsigned long address, void *data, size_t size)
{
	return pread64(tracee->memory, data, size, offset_of(address)) == (ssize_t)size;
}

bool tracee_write(const struct tracee *tracee, unsigned long address, const void *data, size_t size)
{
	return pwrite64(tracee->memory, data, size, offset_of(address)) == (ssize_t)size;
}

int tracee_read_path(const struct tracee *tracee, unsigned long address, char path[PATH_MAX])
{
	ssize_t size = pread64(tracee->memory, path, PATH_MAX, offset_of(address));

	if (size > 0 && memchr(path, '\0', (size_t)size))
		return 0;
	return size == PATH_MAX ? ENAMETOOLONG : EFAULT;
}
