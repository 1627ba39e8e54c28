/* Lines that optimisers hoist, merge or reduce to a way out of a branch. The tagged ones are probed. */
#include "ways.h"

#include <errno.h>
#include <stddef.h>

#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define unlikely(x) __builtin_expect(!!(x), 0)
#define GIVE_UP_IF(c) if (c) return -1
#define PHASE(n)
#define for_each(i, n) for (i = 0; i < (n); i++)

struct file {
	unsigned mode;
	int size;
	struct file *next;
};

volatile int sink;
int table[8];

APART int work(int n)
{
	return sink += n;
}

APART void report(const char *what, int n)
{
	sink += *what + n;
}

APART int checks(const struct file *file, int n)
{
	if (!(file->mode & 1))
		return -EBADF; /* probe: first check */
	if (!(file->mode & 2))
		return -EINVAL; /* probe: second check */
	if (unlikely(n > file->size))
		return -EFAULT; /* probe: unlikely check */
	work(n);
	return 0; /* probe: all checks passed */
}

APART int joined(int flags, int from, int to)
{
	if ((flags & ~5) != 0)
		return -EINVAL; /* probe: first of joined tests */
	if (unlikely(from == to))
		return -EINVAL; /* probe: second of joined tests */
	return work(from) + to;
}

APART int both_and_either(int a, int b)
{
	work(a);
	if (a > 3 && work(b) & 1)
		return -EPERM; /* probe: and */
	if (a == 2 || work(b) & 2)
		return -EPERM; /* probe: or */
	return work(a + b) + 1; /* probe: neither */
}

APART int cleans_up(int a, int b)
{
	int error = work(a) & 1;
	if (error)
		goto out; /* probe: goto */
	if (b & 4) {
		error = -ENOMEM; /* probe: set before goto */
		goto out; /* probe: goto after a value */
	} else if (b & 1) {
		work(2); /* probe: else if */
	} else {
		report("else", b); /* probe: else */
	}
	work(b);
out:
	work(error); /* probe: after a label */
	return error;
}

APART int loops(int n)
{
	int i, sum = 0;
	for (i = 0; i < n; i++) {
		if (work(i) % 3 == 0)
			continue; /* probe: continue */
		if (work(n) % 7 == 0)
			break; /* probe: break */
		sum += work(sum & 3); /* probe: in the loop */
	}
	for_each(i, n) {
		if (work(i) % 5 == 0) /* probe: test in a macro's loop */
			break; /* probe: break of a macro's loop */
	}
	return work(sum); /* probe: after the loops */
}

APART int chooses(int kind, int n)
{
	switch (kind) {
	case 0:
		work(n);
		break; /* probe: case */
	case 1:
		if (n & 1)
			return -EACCES; /* probe: check in a case */
		report("one", n);
		/* fall through */
	case 2:
		if (n & 2) /* probe: fallen into */
			return -EACCES; /* probe: the same error again */
		work(n + 2);
		break;
	case 3:
		return work(7) + 1; /* probe: case that returns */
	case 4:
		report("four", 4);
		break;
	case 5:
		work(n * n);
		work(5);
		break;
	default:
		return -ENOSYS; /* probe: default */
	}
	return work(kind) & 1;
}

APART int merged_tails(int a, int b)
{
	if (a & 1) {
		report("first", a); /* probe: first of merged calls */
		work(1);
		work(2);
		return -1; /* probe: first of merged returns */
	}
	work(b);
	if (b & 2) {
		report("second", b); /* probe: second of merged calls */
		work(1);
		work(2);
		return -1; /* probe: second of merged returns */
	}
	return 0;
}

INLINE void release(struct file *file)
{
	if (--file->size & 1)
		work(file->size);
	sink = 0;
}

APART int merged_branches(struct file *file, int a)
{
	if (work(a) & 1) {
		report("early", a);
		release(file);
		return 0; /* probe: after merged branches */
	}
	report("late", a);
	if (a & 2) {
		work(a);
		release(file);
		return 0; /* probe: after merged branches, again */
	}
	return 1;
}

APART int moves(int a, int limit)
{
	int result = work(a) & 15;
	if (result > limit)
		return -ERANGE; /* probe: moved error */
	return result; /* probe: moved result */
}

APART int sets(const struct file *file)
{
	if (file->size == 3)
		return 1; /* probe: set */
	return 0; /* probe: not set */
}

APART int clamps(int a)
{
	int n = work(a) & 15;
	if (n > 9)
		n = a; /* probe: moved assignment */
	return work(n);
}

APART void only_the_operator_tells(const struct file *file, int n)
{
	while (n-- > 0) {
		work(n);
		if (file->size == 2)
			return; /* probe: bare return */
	}
}

INLINE int validate(const struct file *file, int n)
{
	if (!file->next)
		return -ENOENT; /* probe: inlined check */
	if (work(n) & 1)
		return -EBUSY; /* probe: second inlined check */
	return 0; /* probe: inlined success */
}

APART int inlines(const struct file *file, int n)
{
	int error = validate(file, n);
	if (error)
		return error; /* probe: threaded return */
	report("valid", n);
	if (n & 4 && validate(file->next, n + 1))
		return 1;
	return work(n);
}

APART int hides_a_jump(int a)
{
	work(a);
	GIVE_UP_IF(work(a) & 1);
	sink = a;
	return 0; /* probe: after a macro that returns */
}

APART int hides_a_jump_in_a_header(int a, int b)
{
	int i, n = a ^ b;
	LEAVE_IF(work(b) & 1);
	for (i = 0; i < b; i++) {
		table[b] = a;
	}
	return n; /* probe: after a header's macro */
}

APART int hides_jumps(int a, int b)
{
	int i, n = a ^ b;
	if (b & 2) {
		for (i = 9; i && work(b) & 3; i--) {
			LEAVE_IF(work(b) & 1);
			LEAVE_IF(work(b) & 1);
		}
		if (b < 2 || a == 5) { /* probe: told by what follows */
			LEAVE_IF(work(b) & 1);
			sink = n;
		}
	}
	n = 2;
	return n;
}

APART int has_phases(int a, int b)
{
	int n = a ^ b;
	n += a * b;
	PHASE(1) {
		table[b] = a; /* probe: under an empty macro */
	}
	n += a * b;
	return n;
}

APART int ends_in_rows(int a, int b)
{
	int n = a ^ b;
	table[b] = a;
	if (a > 4 && b & 1) {
		sink = n; /* probe: before statement rows at a join */
		if (b < 2 || a == 5) {
			table[b] = a;
			table[b] = a;
		}
	}
	if (b & 2) {
		return 0;
	}
	return n;
}

APART int is_configured(int a)
{
#ifdef NEVER_DEFINED
	if (a)
		return 9;
	return 8;
#else
	if (work(a) & 1)
		return 7; /* probe: in the compiled branch */
#endif
	return work(a) + 1;
}

static int is_split(struct file *file, int n)
{
	if (__builtin_expect(file->mode & 1, 1))
		return 0; /* probe: before the split */
	report("a", n), report("b", n), report("c", file->size), report("d", n + 1);
	report("e", n), report("f", n), report("g", file->size), report("h", n - 1);
	if (work(n) & 1)
		report("odd", n);
	return 1; /* probe: in the split part */
}

int (*const keeps_it_whole)(struct file *, int) = is_split;

APART int calls_split(struct file *file, int n)
{
	return work(is_split(file, n)) + is_split(file, n + 1);
}

static int ends_in_its_part(struct file *file, int n)
{
	int length;
	if (file->mode & 1) {
		length = work(n);
	} else {
		length = work(file->size);
		report("a", n), report("b", n), report("c", file->size), report("d", n + 1);
		if (work(length) & 1) {
			report("e", n), report("f", n), report("g", file->size);
			length += 2;
		}
	}
	return length; /* probe: last line of a split function */
}

APART int splits_its_callee(struct file *file, int n)
{
	return work(ends_in_its_part(file, n));
}

APART int splits_it_too(struct file *file, int n)
{
	return work(ends_in_its_part(file, n + 1)) + 1;
}

APART void pair(struct file *first, struct file *second)
{
	sink += first->size + second->size;
}

#define AS_PIPE(file) (file)
#define PAIR_IF_OPEN(file, other) ((file)->mode & 2 && (other)->mode & 1 ? pair(file, other) : (void)0)

APART int merged_cases(struct file *file, struct file *other, int n)
{
	switch (n) {
	case 1:
		file->next->size = 7;
		if (other) {
			PAIR_IF_OPEN(file, other);
			pair(other, file); /* probe: after a fork in a shared tail */
		}
		break;
	case 2:
		file->next->next = other;
		if (other) {
			PAIR_IF_OPEN(AS_PIPE(file), other);
			pair(other, file);
		}
		break;
	default:
		sink = n;
		break;
	}
	return work(1);
}

INLINE long quotient(long m, long n)
{
	if (unlikely((unsigned long)n + 1 <= 1)) {
		if (n == 0)
			__builtin_abort();
		return -m;
	}
	long q = m / n;
	if ((m ^ n) < 0 && m % n != 0)
		q -= 1;
	return q; /* probe: in copies that share their end */
}

APART void divides(const long *terms, int how)
{
	if (how & 1)
		sink = quotient(terms[0], terms[1]);
	else
		sink = quotient(terms[2], terms[3]);
}

APART int fails(int a)
{
	return a % 3 == 0;
}

APART int unrolled(int a)
{
	int status = 0;
	for (int i = 0; i < 2 && status == 0; i++)
		status = fails(a + i);
	return status; /* probe: after an unrolled loop */
}

unsigned char modes[4] = {0, 16, 0, 16};

static const int *earlier(const int *words, int at)
{
	const int *word = &words[at];
	if (at >= 1 && modes[word[-1] & 3] & 16)
		return word - 1;
	else
		return word; /* probe: after a jump or a move */
}

APART int reads_earlier(const int *words, int at)
{
	return work(*earlier(words, at) & 127);
}

APART void like_cases(int kind, int *slots)
{
	switch (kind) {
	case 0:
		slots[0] = 0;
		break; /* probe: one of two like cases */
	case 1:
		slots[1] = work(1);
		break;
	case 2:
		slots[0] = 0;
		break; /* probe: the other of two like cases */
	case 3:
		slots[2] = work(3);
		break;
	case 4:
		slots[3] = 4;
		break;
	case 5:
		slots[4] = kind;
		break;
	}
	work(slots[0]);
}

INLINE int through(int (*function)(int), int a)
{
	if (a > 90)
		report("large", a);
	int result = function(a);
	work(result);
	return result; /* probe: in a copy that joins another */
}

APART void dispatches(int (*const *functions)(int), int kind, int a)
{
	if (kind == 1)
		through(functions[0], a);
	else if (kind == 2)
		through(functions[1], a);
}

INLINE int prepares(int (*function)(int), int a)
{
	if (sink > 1000000)
		report("full", a);
	sink = function(a);
	work(a);
	return a; /* probe: in a copy that runs into another */
}

APART int dispatches_alike(int (*const *functions)(int), int kind, int a)
{
	switch (kind) {
	case 38:
		prepares(functions[0], a);
		return 0;
	case 22:
		prepares(functions[1], a);
		return 0;
	default:
		return work(kind);
	}
}

INLINE int classifies(const struct file *file, int a, int is_first)
{
	if (is_first)
		a += file->size;
	else
		work(a);
	return fails(a) ? 7 : file->size; /* probe: in a copy that is merged from others */
}

APART int merges_copies(const struct file *file, int kind, int a)
{
	switch (kind) {
	case 1:
		if (!fails(a))
			sink = 1;
		return classifies(file, a, 0);
	case 2:
		if (work(a) & 1)
			sink = 1;
		return classifies(file, a, 0);
	default:
		return 0;
	}
}

APART void fill(int a, int *out)
{
	*out = a + sink;
}

INLINE int fills(int a)
{
	int result;
	fill(a, &result);
	return result && work(result) ? 7 : 3; /* probe: in copies with one entry */
}

APART int enters_copies_at_once(int *out, int kind, int a)
{
	switch (kind) {
	case 1:
		if (!fails(a))
			*out = 1;
		return fills(a);
	case 2:
		*out = a ? work(a) : 1;
		return fills(a);
	case 3:
		return work(3);
	case 4:
		return work(4) + 1;
	case 5:
		return work(a) + 4;
	default:
		return 0;
	}
}

APART int *calls_alike(int (*const *functions)(int), int kind, int a)
{
	switch (kind) {
	case 38:
		prepares(functions[0], a);
		return NULL; /* probe: after a call that may be another case's */
	case 22:
		prepares(functions[1], a);
		return NULL; /* probe: after a call that another case shares */
	default:
		return &table[work(kind) & 7];
	}
}

enum { NEITHER, UNSET = 0 };

APART void differently_spelt_cases(int kind, int *slots)
{
	switch (kind) {
	case 0:
		slots[0] = NEITHER;
		break; /* probe: one of two cases with one effect */
	case 1:
		slots[1] = work(1);
		break;
	case 2:
		*slots = UNSET;
		break; /* probe: the other of two cases with one effect */
	case 3:
		slots[2] = work(3);
		break;
	case 4:
		slots[3] = 4;
		break;
	case 5:
		slots[4] = kind;
		break;
	}
	work(slots[0]);
}

APART int skips_to_the_end(const struct file *file, int a)
{
	int status = 0;
	for (const struct file *at = file->next; at; at = at->next)
		table[at->size & 7] = 0;
	if (a % 3 == 0)
		status = a & 1 ? -ENOMEM : fails(a);
	for (const struct file *at = file->next; at; at = at->next)
		table[at->mode & 7] = 1;
	if (status == -ENOMEM)
		report("memory", a);
	if (status == 1)
		report("failure", a);
	return status; /* probe: after tests that a way skips */
}

APART int has_flat_cases(int a)
{
	switch (a & 3) {
case 0: {
	sink = a;
	break;
}
case 1: {
	work(a);
	break;
}
	}
	if (work(a) & 1)
		return -EBADF; /* probe: below a brace in the first column */
	if (a > 60)
		return -EINVAL;
	return work(a) + 1;
}

APART int two_statements(int a)
{
	if (work(a) & 1) return 5; /* probe: two on a line */
	return work(a) + 2;
}

int main(void)
{
	struct file last = {0, 0, NULL};
	for (int i = 0; i < 97; i++) {
		struct file file = {(unsigned)i * 7 % 11, i % 6, i % 5 ? &last : NULL};
		checks(&file, i % 4);
		sink += joined(i % 6, i % 5, 2);
		both_and_either(i % 7, i);
		cleans_up(i, i / 3);
		loops(i % 9);
		chooses(i % 8, i / 5);
		merged_tails(i % 5, i);
		sink += moves(i, i % 13);
		sink += sets(&file);
		clamps(i);
		only_the_operator_tells(&file, i % 3);
		inlines(&file, i);
		hides_a_jump(i);
		sink += hides_a_jump_in_a_header(i % 8, i % 5) + hides_jumps(i % 8, i % 7);
		sink += has_phases(i, i % 5) + ends_in_rows(i % 8, i % 5);
		is_configured(i);
		calls_split(&file, i);
		merged_branches(&file, i);
		splits_its_callee(&file, i);
		splits_it_too(&file, i);
		struct file odd = {i / 3 & 1, 0, NULL}, chained = {file.mode, 1, &odd};
		merged_cases(&chained, i % 3 ? &odd : NULL, i % 4);
		divides((long[]){i - 40, i % 7 * 2 - 5, i, i % 5 * 2 - 3}, i);
		sink += unrolled(i);
		sink += reads_earlier((int[]){i, 2 * i, 3 * i}, i % 3);
		like_cases(i % 7, (int[5]){0});
		dispatches((int (*const[])(int)){work, fails}, i % 3, i);
		dispatches_alike((int (*const[])(int)){work, fails}, 6 + i % 3 * 16, i);
		merges_copies(&file, i % 3, i);
		enters_copies_at_once(table, i % 7, i);
		calls_alike((int (*const[])(int)){work, fails}, 6 + i % 3 * 16, i);
		differently_spelt_cases(i % 7, (int[5]){0});
		sink += skips_to_the_end(&file, i);
		has_flat_cases(i);
		two_statements(i);
	}
	return 0;
}
