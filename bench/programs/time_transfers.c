/* Times Kiln's transfers beside the raw calls. bench/harness/transfers.py has the method.
 *
 * A case is a word: OPERATION,WIDTH,HEIGHT,DEPTH,ROW_PITCH,SLICE_PITCH,X. The pitches and X place a
 * rectangle in a grid on the device, and its other side is packed. */
#include "checked.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FEWEST_ROUNDS 6
#define MOST_ROUNDS 3000
#define CACHE_LINE 128

typedef enum operation {
    WRITE,
    READ,
    WRITE_PINNED,
    READ_PINNED,
    COPY,
    GATHER,
    SCATTER,
    WRITE_RECTANGLE,
    READ_RECTANGLE
} operation;

static const char *const operation_names[] = {
    "write",  "read",    "write-pinned",    "read-pinned",   "copy",
    "gather", "scatter", "write-rectangle", "read-rectangle"};

typedef struct work {
    kiln *k;
    operation operation;
    size_t extent[3];
    kiln_layout layout;
    size_t bytes, grid_bytes;
    cl_mem grid, packed; /* the latter only if both sides are on the device */
    char *host;
} work;

typedef void contender(const work *job);

static bool goes_to_grid(const work *job)
{
    return job->operation == WRITE || job->operation == WRITE_PINNED || job->operation == SCATTER ||
           job->operation == WRITE_RECTANGLE;
}

static void run_kiln(const work *job)
{
    kiln_rectangle rectangle = {.extent = {job->extent[0], job->extent[1], job->extent[2]}};
    *(goes_to_grid(job) ? &rectangle.to : &rectangle.from) = job->layout;
    if (job->operation == WRITE || job->operation == WRITE_PINNED)
        kiln_write(job->k, job->grid, job->host, job->bytes);
    else if (job->operation == READ || job->operation == READ_PINNED)
        kiln_read(job->k, job->grid, job->host, job->bytes);
    else if (job->operation == COPY)
        kiln_copy(job->k, job->packed, 0, job->grid, 0, job->bytes, NULL);
    else if (job->operation == GATHER)
        kiln_rectangle_copy(job->k, job->packed, job->grid, &rectangle, NULL);
    else if (job->operation == SCATTER)
        kiln_rectangle_copy(job->k, job->grid, job->packed, &rectangle, NULL);
    else if (job->operation == WRITE_RECTANGLE)
        kiln_rectangle_write(job->k, job->grid, job->host, job->bytes, &rectangle, NULL);
    else
        kiln_rectangle_read(job->k, job->grid, job->host, job->bytes, &rectangle, NULL);
    check_kiln(job->k);
}

static void run_linear_copy(const work *job)
{
    cl_command_queue queue = kiln_queue(job->k);
    bool inward = goes_to_grid(job);
    check(clEnqueueCopyBuffer(queue, inward ? job->packed : job->grid,
                              inward ? job->grid : job->packed, 0, 0, job->bytes, 0, NULL, NULL),
          "clEnqueueCopyBuffer");
    check(clFinish(queue), "clFinish");
}

static void run_raw(const work *job)
{
    static const size_t corner[3];
    cl_command_queue queue = kiln_queue(job->k);
    const size_t *origin = job->layout.origin;
    size_t row = job->layout.row_pitch, slice = job->layout.slice_pitch;
    cl_int status = CL_SUCCESS;
    if (job->operation == WRITE || job->operation == WRITE_PINNED)
        status = clEnqueueWriteBuffer(queue, job->grid, CL_TRUE, 0, job->bytes, job->host, 0, NULL,
                                      NULL);
    else if (job->operation == READ || job->operation == READ_PINNED)
        status =
            clEnqueueReadBuffer(queue, job->grid, CL_TRUE, 0, job->bytes, job->host, 0, NULL, NULL);
    else if (job->operation == COPY)
        status =
            clEnqueueCopyBuffer(queue, job->grid, job->packed, 0, 0, job->bytes, 0, NULL, NULL);
    else if (job->operation == GATHER)
        status = clEnqueueCopyBufferRect(queue, job->grid, job->packed, origin, corner, job->extent,
                                         row, slice, 0, 0, 0, NULL, NULL);
    else if (job->operation == SCATTER)
        status = clEnqueueCopyBufferRect(queue, job->packed, job->grid, corner, origin, job->extent,
                                         0, 0, row, slice, 0, NULL, NULL);
    else if (job->operation == WRITE_RECTANGLE)
        status = clEnqueueWriteBufferRect(queue, job->grid, CL_TRUE, origin, corner, job->extent,
                                          row, slice, 0, 0, job->host, 0, NULL, NULL);
    else
        status = clEnqueueReadBufferRect(queue, job->grid, CL_TRUE, origin, corner, job->extent,
                                         row, slice, 0, 0, job->host, 0, NULL, NULL);
    check(status, operation_names[job->operation]);
    if (job->packed)
        check(clFinish(queue), "clFinish");
}

static char *allocate(size_t size)
{
    char *memory = malloc(size);
    if (!memory)
        fail("out of memory");
    return memory;
}

static void scramble(char *memory, size_t size)
{
    static uint64_t state = 1;
    for (size_t i = 0; i < size; i += sizeof state) {
        state = state * UINT64_C(6364136223846793005) + 1;
        uint64_t word = state ^ state >> 32;
        if (size - i >= sizeof word)
            memcpy(memory + i, &word, sizeof word);
        else
            memcpy(memory + i, &word, size - i);
    }
}

static void upload(const work *job, cl_mem buffer, const char *host, size_t size)
{
    check(clEnqueueWriteBuffer(kiln_queue(job->k), buffer, CL_TRUE, 0, size, host, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
}

static void download(const work *job, cl_mem buffer, char *host, size_t size)
{
    check(clEnqueueReadBuffer(kiln_queue(job->k), buffer, CL_TRUE, 0, size, host, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

/* Both sides start with different random bytes, and must be equal after Kiln's transfer. */
static void verify(const work *job, const char *name)
{
    char *grid = allocate(job->grid_bytes);
    scramble(grid, job->grid_bytes);
    scramble(job->host, job->bytes);
    upload(job, job->grid, grid, job->grid_bytes);
    if (job->packed)
        upload(job, job->packed, job->host, job->bytes);
    run_kiln(job);
    if (goes_to_grid(job))
        download(job, job->grid, grid, job->grid_bytes);
    else if (job->packed)
        download(job, job->packed, job->host, job->bytes);
    const char *packed = job->host;
    for (size_t z = 0; z < job->extent[2]; z++)
        for (size_t y = 0; y < job->extent[1]; y++, packed += job->extent[0])
            if (memcmp(packed,
                       grid + z * job->layout.slice_pitch + y * job->layout.row_pitch +
                           job->layout.origin[0],
                       job->extent[0]) != 0)
                fail("%s: row %zu of slice %zu is wrong", name, y, z);
    free(grid);
}

/* A narrow rectangle moves along its rows, or it would be served from the device's cache. */
static void move_on(work *job)
{
    size_t *x = &job->layout.origin[0];
    *x += CACHE_LINE;
    if (*x + job->extent[0] > job->layout.row_pitch)
        *x %= CACHE_LINE;
}

static void time_rounds(work *job, const char *name, double budget)
{
    static const char *const names[] = {"raw", "kiln", "control", "linear"};
    contender *const contenders[] = {run_raw, run_kiln, run_raw, run_linear_copy};
    size_t count = job->operation == GATHER || job->operation == SCATTER ? 4 : 3;
    size_t order[] = {0, 1, 2, 3};
    unsigned seed = 1;
    run_raw(job);
    double end = now() + budget;
    for (size_t round = 0; round < FEWEST_ROUNDS || (round < MOST_ROUNDS && now() < end); round++) {
        double seconds[COUNT_OF(contenders)] = {0};
        for (size_t i = count; i > 1; i--) {
            size_t other = (size_t)rand_r(&seed) % i, last = order[i - 1];
            order[i - 1] = order[other];
            order[other] = last;
        }
        for (size_t place = 0; place < count; place++) {
            move_on(job);
            double start = now();
            contenders[order[place]](job);
            seconds[order[place]] = now() - start;
        }
        for (size_t i = 0; i < count; i++)
            printf("%s:%s %.9g\n", name, names[i], seconds[i]);
    }
}

static work parse_case(kiln *k, const char *name)
{
    work job = {.k = k};
    size_t length = strcspn(name, ",");
    while (strlen(operation_names[job.operation]) != length ||
           strncmp(name, operation_names[job.operation], length) != 0)
        if (++job.operation == COUNT_OF(operation_names))
            fail("%s: no such operation", name);
    size_t *const fields[] = {&job.extent[0],          &job.extent[1],
                              &job.extent[2],          &job.layout.row_pitch,
                              &job.layout.slice_pitch, &job.layout.origin[0]};
    char *rest = (char *)name + length;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (*rest != ',')
            fail("%s: a case has six numbers", name);
        *fields[i] = strtoull(rest + 1, &rest, 10);
    }
    job.bytes = job.extent[0] * job.extent[1] * job.extent[2];
    job.grid_bytes = job.layout.slice_pitch * job.extent[2];
    return job;
}

static void run_case(kiln *k, const char *name, double budget)
{
    work job = parse_case(k, name);
    job.grid = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = job.grid_bytes));
    if (job.operation == COPY || job.operation == GATHER || job.operation == SCATTER)
        job.packed = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = job.bytes));
    cl_mem pinned = NULL;
    if (job.operation == WRITE_PINNED || job.operation == READ_PINNED)
        pinned = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = job.bytes, .pinned = true));
    job.host = pinned ? kiln_map(k, pinned, 0, job.bytes, CL_MAP_READ | CL_MAP_WRITE, NULL)
                      : allocate(job.bytes);
    check_kiln(k);
    verify(&job, name);
    time_rounds(&job, name, budget);
    if (pinned)
        kiln_unmap(k, pinned, job.host, NULL);
    else
        free(job.host);
    kiln_release(k, pinned);
    kiln_release(k, job.packed);
    kiln_release(k, job.grid);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: time-transfers MILLISECONDS CASE...");
    kiln *k = kiln_open(NULL);
    check_kiln(k);
    for (int i = 2; i < argc; i++)
        run_case(k, argv[i], (double)parse_number(argv[1]) / 1e3);
    check_kiln(k);
    kiln_close(k);
    return 0;
}
