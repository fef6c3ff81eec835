/* Reads a file through zlib if it is compressed, and gives its first bytes a second time. */
#include "formats/input_stream.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#define GZIP_MAGIC "\x1f\x8b"

enum {
    START_SIZE = 4096,
    BLOCK_SIZE = 1 << 16,
    GZIP_WINDOW = 16 + MAX_WBITS /* zlib's way to ask for gzip's header and checksum */
};

struct input_stream {
    FILE *file;
    FILE *contents;
    uint64_t packed_size, unpacked_size, allowance;
    struct format_error error; /* "" until something fails */

    bool is_gzip;
    bool is_between_parts; /* gzip files may be joined end to end */
    z_stream zlib;         /* its input is what is left of `block`, in a plain file too */
    unsigned char block[BLOCK_SIZE];

    char start[START_SIZE];
    size_t start_size, start_given;
};

/* False at the end of the file. */
static bool fill_block(struct input_stream *input)
{
    if (input->zlib.avail_in)
        return true;
    input->zlib.next_in = input->block;
    input->zlib.avail_in = (uInt)fread(input->block, 1, BLOCK_SIZE, input->file);
    input->packed_size += input->zlib.avail_in;
    if (ferror(input->file))
        return FORMAT_FAIL(&input->error, "%s", strerror(errno));
    return input->zlib.avail_in > 0;
}

static void skip_input(z_stream *zlib, uInt count)
{
    zlib->next_in += count;
    zlib->avail_in -= count;
}

static size_t copy(struct input_stream *input, char *to, size_t size)
{
    if (!fill_block(input))
        return 0;
    size = MIN(size, input->zlib.avail_in);
    memcpy(to, input->zlib.next_in, size);
    skip_input(&input->zlib, (uInt)size);
    return size;
}

static size_t unpack(struct input_stream *input, char *to, size_t size)
{
    z_stream *zlib = &input->zlib;
    zlib->next_out = (unsigned char *)to;
    zlib->avail_out = (uInt)size;
    while (zlib->avail_out && !*input->error.text && fill_block(input)) {
        /* tar may pad its output with zeros. */
        if (input->is_between_parts && *zlib->next_in == 0) {
            skip_input(zlib, 1);
            continue;
        }
        int status = inflate(zlib, Z_NO_FLUSH);
        input->is_between_parts = status == Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(zlib);
        else if (status != Z_OK)
            format_explain(&input->error, "its gzip data is damaged: %s",
                           zlib->msg ? zlib->msg : zError(status));
    }
    if (zlib->avail_out && !input->is_between_parts && !*input->error.text)
        format_explain(&input->error, "its gzip data is cut short");
    input->unpacked_size += size - zlib->avail_out;
    if (input->unpacked_size > MAX(input->allowance, INPUT_MAX_RATIO * input->packed_size))
        format_explain(&input->error,
                       "it unpacks to over %" PRIu64
                       " MiB and over %d times its size, which is the limit; "
                       "if you trust it, pipe it from zcat",
                       input->allowance >> 20, INPUT_MAX_RATIO);
    return size - zlib->avail_out;
}

static ssize_t read_contents(void *cookie, char *to, size_t size)
{
    struct input_stream *input = cookie;
    size_t count = MIN(size, input->start_size - input->start_given);
    memcpy(to, input->start + input->start_given, count);
    input->start_given += count;
    if (!count && !*input->error.text)
        count = (input->is_gzip ? unpack : copy)(input, to, MIN(size, BLOCK_SIZE));
    return *input->error.text ? -1 : (ssize_t)count;
}

struct input_stream *input_stream_open(FILE *file, uint64_t allowance, struct format_error *error)
{
    format_explain(error, "%s", strerror(ENOMEM));
    struct input_stream *input = calloc(1, sizeof *input);
    if (!input)
        return NULL;
    input->file = file;
    input->allowance = allowance;
    input->contents = fopencookie(input, "r", (cookie_io_functions_t){.read = read_contents});
    if (input->contents && inflateInit2(&input->zlib, GZIP_WINDOW) == Z_OK) {
        input->is_gzip = fill_block(input) && memcmp(input->block, GZIP_MAGIC, 2) == 0;
        ssize_t count = read_contents(input, input->start, START_SIZE);
        input->start_size = (size_t)MAX(count, 0);
        if (count >= 0)
            return input;
    }
    input_stream_close(input, error);
    return NULL;
}

struct bytes input_stream_start(const struct input_stream *input)
{
    return (struct bytes){input->start, input->start_size};
}

FILE *input_stream_contents(const struct input_stream *input)
{
    return input->contents;
}

uint64_t input_stream_packed_size(const struct input_stream *input)
{
    return input->packed_size;
}

bool input_stream_close(struct input_stream *input, struct format_error *error)
{
    /* A reader that met nonsense has stopped before the checksum. The rest may be endless. */
    for (uint64_t i = 0; input->is_gzip && i < input->allowance / START_SIZE; i++)
        if (!unpack(input, input->start, START_SIZE))
            break;
    bool is_sound = !*input->error.text;
    if (!is_sound)
        *error = input->error;
    if (input->contents)
        fclose(input->contents);
    inflateEnd(&input->zlib);
    free(input);
    return is_sound;
}
