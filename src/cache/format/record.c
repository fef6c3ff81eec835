/* The frame around every file that Kiln stores. */
#include "cache/format/record.h"

#include "cache/format/digest.h"
#include "cache/format/fields.h"

#include <endian.h>
#include <string.h>
#include <zstd.h>

#define MAGIC_SIZE 8
#define HEAD_SIZE (MAGIC_SIZE + sizeof(uint32_t))

void record_begin(struct buffer *record, const char magic[8])
{
    uint32_t version = htole32(RECORD_VERSION);
    buffer_append(record, magic, MAGIC_SIZE);
    buffer_append(record, &version, sizeof version);
}

bool record_seal(struct buffer *record)
{
    struct digest checksum = digest_of(buffer_bytes(record));
    buffer_add(record, digest_bytes(&checksum));
    return !record->failed;
}

const char *record_check_start(struct bytes file, const char magic[8], struct bytes *fields)
{
    if (file.size < HEAD_SIZE + DIGEST_SIZE)
        return file.size ? "cut short" : "empty";
    if (memcmp(file.data, magic, MAGIC_SIZE) != 0)
        return "another kind of file";
    uint32_t version;
    memcpy(&version, file.data + MAGIC_SIZE, sizeof version);
    if (le32toh(version) > RECORD_VERSION)
        return "in a later release's format";
    *fields = bytes_between(file.data + HEAD_SIZE, file.data + file.size - DIGEST_SIZE);
    return NULL;
}

const char *record_open(struct bytes file, const char magic[8], struct bytes *fields)
{
    struct bytes rest;
    const char *fault = record_check_start(file, magic, &rest);
    if (fault)
        return fault;
    struct bytes sealed = {file.data, file.size - DIGEST_SIZE};
    struct digest checksum = digest_of(sealed);
    if (!bytes_equal(digest_bytes(&checksum), bytes_after(file, sealed.size)))
        return "damaged";

    *fields = rest;
    for (struct field field; fields_next(&rest, &field);)
        continue;
    return rest.size ? "malformed" : NULL;
}

bool record_compress(struct buffer *frame, struct bytes plain, enum compression compression)
{
    if (plain.size > RECORD_SIZE_LIMIT)
        return false;
    size_t start = frame->size;
    size_t bound = ZSTD_compressBound(plain.size);
    void *output = buffer_extend(frame, bound);
    if (!output)
        return false;
    /* A better level also makes hits faster: there is less to checksum, in longer matches. */
    int level = compression == COMPRESS_WELL ? 12 : 1;
    size_t size = ZSTD_compress(output, bound, plain.data, plain.size, level);
    buffer_truncate(frame, start + (ZSTD_isError(size) ? 0 : size));
    return !ZSTD_isError(size);
}

bool record_expand(struct buffer *plain, struct bytes frame)
{
    /* zstd's codes for "unknown" and "error" are above the limit too. No block expands to more
     * than 128 KiB from 4 bytes, so a frame that promises more is not given the memory. */
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size > RECORD_SIZE_LIMIT || size / 32768 > frame.size)
        return false;
    void *output = buffer_extend(plain, (size_t)size);
    return output && ZSTD_decompress(output, (size_t)size, frame.data, frame.size) == size;
}
