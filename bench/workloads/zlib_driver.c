/* Compresses and expands made-up text through each of zlib's interfaces. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
	SIZE = 90000,
	STEP = 700,
};

static unsigned char plain[SIZE], packed[2 * SIZE], unpacked[SIZE];

static void make_text(void)
{
	static const char *const words[] = {"probe ", "line\n", "entry ", "aaaaaaaa", "of ", "a "};
	unsigned seed = 1;
	for (size_t i = 0; i < SIZE - 16;) {
		seed = seed * 1103515245 + 12345;
		i += (size_t)sprintf((char *)plain + i, "%s", words[(seed >> 16) % 6]);
		if (seed % 7 == 0)
			plain[i++] = (unsigned char)(seed >> 20);
	}
}

static int stream(int level, int window, int strategy)
{
	z_stream out = {.next_in = plain, .avail_in = SIZE / 2, .next_out = packed}, copy;
	gz_header header = {.name = (Bytef *)"name", .hcrc = 1};
	deflateInit2(&out, level, Z_DEFLATED, window, 8, strategy);
	deflateSetHeader(&out, &header);
	deflateBound(&out, SIZE);
	out.avail_out = SIZE;
	deflate(&out, Z_PARTIAL_FLUSH);
	deflateParams(&out, level ? 9 - level / 2 : 0, strategy);
	deflateCopy(&copy, &out);
	deflateSetDictionary(&copy, plain, STEP);
	deflateEnd(&copy);
	out.avail_in = SIZE / 2;
	do
		out.avail_out = STEP;
	while (deflate(&out, Z_FINISH) == Z_OK);

	z_stream in = {.next_in = packed, .avail_in = (uInt)out.total_out, .next_out = unpacked};
	inflateInit2(&in, window);
	inflateGetHeader(&in, &(gz_header){0});
	do
		in.avail_out = STEP;
	while (inflate(&in, Z_NO_FLUSH) == Z_OK);
	inflateCopy(&copy, &in);
	copy.next_in = packed;
	copy.avail_in = STEP;
	inflateSync(&copy);
	return inflateEnd(&copy) | inflateEnd(&in) | deflateEnd(&out) |
	       (memcmp(plain, unpacked, SIZE) != 0);
}

static int gzip_file(void)
{
	int fd = fileno(tmpfile());
	char line[80];
	gzFile file = gzdopen(dup(fd), "wb6");
	gzbuffer(file, 4096);
	for (int i = 0; i < 50; i++) {
		gzprintf(file, "%d ", i);
		gzputs(file, "words");
		gzputc(file, '\n');
	}
	gzseek(file, 100, SEEK_CUR);
	gzsetparams(file, 1, Z_FILTERED);
	gzwrite(file, plain, SIZE);
	gzfwrite(plain, 1, STEP, file);
	gzflush(file, Z_SYNC_FLUSH);
	gzclose(file);
	lseek(fd, 0, SEEK_SET);
	file = gzdopen(fd, "rb");
	for (int i = 0; i < 50; i++) {
		gzungetc((gzgetc)(file), file);
		gzgets(file, line, sizeof(line));
	}
	gzseek(file, gztell(file) + gzoffset(file) % 2 + 9000, SEEK_SET);
	while (!gzeof(file))
		gzread(file, unpacked, 20000);
	gzrewind(file);
	gzfread(line, 1, sizeof(line), file);
	gzclearerr(file);
	return gzclose(file);
}

int main(void)
{
	make_text();
	int failed = gzip_file();
	for (int level = 0; level <= 9; level += 3)
		failed |= stream(level, level % 2 ? 31 : 12, Z_DEFAULT_STRATEGY);
	failed |= stream(1, -15, Z_RLE) | stream(2, 15, Z_HUFFMAN_ONLY) | stream(4, 15, Z_FIXED);
	uLongf size = compressBound(SIZE), restored = SIZE;
	failed |= compress(packed, &size, plain, SIZE);
	failed |= uncompress(unpacked, &restored, packed, size);
	crc32_combine(crc32(0, plain, SIZE), crc32(0, plain + 1, STEP), STEP);
	adler32_combine(adler32(1, plain, SIZE), adler32(1, plain, 7), 7);
	return failed != 0;
}
