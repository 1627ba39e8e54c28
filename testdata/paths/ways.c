/* Functions with many ways through them, and a main() that takes each. One statement to a line. */
#include <errno.h>

#define APART __attribute__((noinline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#ifndef STEPPED
#define HELPER static inline __attribute__((always_inline))
#else
#define HELPER static
#endif

/* In outside.c, which has no debuginfo. */
int use(int value);
void note(int value);

struct file {
	unsigned mode;
	int size;
	int owner;
};

APART int guards(const struct file *file, int count)
{
	if (!(file->mode & 1))
		return -EBADF;
	if (count < 0)
		return -EINVAL;
	if (unlikely(count > file->size))
		return -EINVAL;
	if (file->owner != 7 && use(count) > 1)
		return -EPERM;
	note(count);
	return count;
}

HELPER int check_mode(const struct file *file)
{
	if (file->mode & 8)
		return -EROFS;
	if (use(file->owner) == 3)
		return -EACCES;
	return 0;
}

HELPER int check_all(const struct file *file, int count)
{
	int error = check_mode(file);
	if (error)
		return error;
	if (count > file->size)
		return -EFBIG;
	note(count);
	return 0;
}

APART int helped(const struct file *file, int count)
{
	int error = check_all(file, count);
	if (error)
		goto out;
	note(1);
	error = use(count);
out:
	note(error);
	return error;
}

APART int chosen(int command)
{
	switch (command) {
	case 0:
		note(10);
		break;
	case 1:
		return use(11) + 1;
	case 2:
		use(12);
		/* fall through */
	case 3:
		note(use(13));
		break;
	case 4:
		return -ENOTTY;
	case 5:
		note(use(use(15)));
		return 5;
	default:
		return -EINVAL;
	}
	return 0;
}

APART int looped(int count)
{
	int total = use(0);
	for (int i = 0; i < count; i++) {
		if (use(i) == 1)
			continue;
		if (use(total) > 4)
			break;
		total += use(i);
	}
	return total;
}

APART int moved(int a, int b)
{
	int value;
	value = use(a);
	if (value > b)
		value = 100;
	note(value);
	return value;
}

APART int nested(int depth)
{
	if (depth <= 0)
		return use(1);
	int below = nested(depth - 1);
	if (below & 1)
		note(below);
	return use(below + depth) ^ 1;
}

APART void plain(int value)
{
	if (value == 2)
		return;
	note(value);
	if (use(value) > 3)
		note(-value);
}

APART int forwards(int value)
{
	if (value > 3)
		return use(value);
	note(value);
	return -ERANGE;
}

/* GCC inlines its first test, and splits the rest off. */
static int split(int value)
{
	if (__builtin_expect(value < 4, 1))
		return 0;
	for (int i = use(0); i < value; i++)
		note(use(i) + use(value) + use(2));
	note(use(value) + use(3) + use(4) + use(5));
	if (use(value) == 5)
		return -EAGAIN;
	note(use(value) + use(6) + use(7) + use(8));
	return use(value) + use(9) + use(10);
}

int main(void)
{
	static const struct file files[] = {{0, 4, 7}, {1, 4, 7}, {1, 4, 3}, {9, 4, 1}};
	for (int i = 0; i < 16; i++) {
		note(guards(&files[use(i % 4)], use(i / 4 * 2 - 1)));
		note(helped(&files[use(i % 4)], use(i / 4 * 2 - 1)));
	}
	for (int i = 0; i < 7; i++) {
		note(chosen(use(i)));
		note(looped(use(i)));
		note(moved(use(i), use(3)));
		note(forwards(use(i)));
		plain(use(i));
		note(split(use(i)));
		note(split(use(6 - i)));
		note(split(use(i / 2)));
	}
	note(nested(use(3)));
	return 0;
}
