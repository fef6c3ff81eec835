/* Buffers that show when a kernel leaves them.
 *
 * A buffer is a little longer than its data, and that margin holds a mark: NaN for real types and
 * a large number for others. A write changes the mark, and a read spreads it to the results. On a
 * CPU the kernel runs in this process, so the buffer also lies between two fences of unmapped
 * memory, which turn a stray access into a crash whose address tells the buffer. */
#ifndef CLI_RUN_GUARD_H
#define CLI_RUN_GUARD_H

#include "cli/run/value.h"

struct guarded_buffer {
    cl_mem memory;
    size_t size; /* of the data, where the margin starts */
    size_t margin_size;
    void *mark;   /* what the margin should hold */
    char *fenced; /* the mapping with both fences; NULL unless the device is a CPU */
    size_t fenced_size;
};

/* Copies `value` to the device. `seed` makes the marks of buffers differ, or a copy from one margin
 * to another would change nothing. Failures stick to the kiln, here and below. */
void guarded_buffer_create(kiln *k, const struct value *value, size_t seed,
                           struct guarded_buffer *buffer);

bool guarded_buffer_was_overrun(kiln *k, const struct guarded_buffer *buffer);

/* The buffer may be all zeros. No kernel may be using it. */
void guarded_buffer_destroy(struct guarded_buffer *buffer);

#endif
