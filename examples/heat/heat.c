/* heat [SIZE [STEPS]]: the heat equation on a square plate, with half of it on each of two devices.
 * The rows beside the seam are exchanged while the interiors are computed. */
#include <kiln/kiln.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    STEPS_IN_BATCH = 32
};

/* Two queues must not use a buffer at once if either writes it, so the rows that travel have
 * buffers of their own. */
struct half {
    cl_command_queue queue;
    cl_mem field[2]; /* of even and of odd steps */
    cl_mem edge, halo;
    cl_event edge_ready;
};

struct plate {
    size_t size;
    cl_kernel interior, seam;
    cl_command_queue exchange;
    cl_event exchanged;
    struct half halves[2];
};

static kiln *open_two(const char **how)
{
    *how = "two devices";
    kiln *whole = kiln_open(KILN_OPTIONS(.all_devices = true));
    if (kiln_device_count(whole) != 1)
        return whole;

    kiln *split = kiln_open(KILN_OPTIONS(.split_count = 2));
    *how = split ? "two halves of one device" : "two queues of one device";
    if (!split)
        return whole;
    kiln_close(whole);
    return split;
}

/* Row `y` of a half, counted from the seam, in the host's grid. */
static float *row_of(float *grid, size_t size, int side, size_t y)
{
    return grid + (side ? size / 2 + y : size / 2 - 1 - y) * size;
}

static struct half create_half(kiln *k, float *grid, size_t size, int side)
{
    const kiln_device_info *const *devices = kiln_device_list(k);
    cl_device_id device = devices[devices[1] ? side : 0]->id;
    struct half half = {
        .queue = kiln_queue_create(k, KILN_QUEUE_OPTIONS(.device = device)),
        .edge = kiln_array(k, row_of(grid, size, side, 0), size),
        .halo = kiln_zeros(k, KILN_FLOAT, size),
    };
    for (int parity = 0; parity < 2; parity++)
        half.field[parity] = kiln_zeros(k, KILN_FLOAT, size * size / 2);
    size_t bytes = size * sizeof *grid;
    for (size_t y = 0; y < size / 2; y++)
        kiln_write_at(k, half.field[0], y * bytes, row_of(grid, size, side, y), bytes, NULL);
    return half;
}

static void queue_step(kiln *k, struct plate *plate, int parity)
{
    struct half *top = &plate->halves[0], *bottom = &plate->halves[1];
    size_t bytes = plate->size * sizeof(float);
    kiln_queue_activate(k, plate->exchange);
    kiln_copy(k, top->halo, 0, bottom->edge, 0, bytes,
              KILN_ASYNC(KILN_AFTER(top->edge_ready, bottom->edge_ready)));
    kiln_copy(k, bottom->halo, 0, top->edge, 0, bytes, KILN_ASYNC(.replace = &plate->exchanged));

    for (struct half *half = top; half <= bottom; half++) {
        cl_mem now = half->field[parity], next = half->field[!parity];
        size_t rows = plate->size / 2;
        kiln_queue_activate(k, half->queue);
        kiln_run(k, plate->interior, kiln_shifted(kiln_2d(plate->size, rows - 1), kiln_2d(0, 1)),
                 next, now, (int)rows);
        kiln_run_when(k, KILN_ASYNC(KILN_AFTER(plate->exchanged), .replace = &half->edge_ready),
                      plate->seam, kiln_1d(plate->size), next, now, half->edge, half->halo);
    }
}

/* Replaces `grid` with its state after `steps`. */
static void solve(kiln *k, float *grid, size_t size, size_t steps)
{
    cl_program program = kiln_program_file(k, "heat.cl", NULL);
    struct plate plate = {
        .size = size,
        .interior = kiln_kernel(k, program, "interior"),
        .seam = kiln_kernel(k, program, "seam"),
        .exchange = kiln_queue(k),
        .halves = {create_half(k, grid, size, 0), create_half(k, grid, size, 1)},
    };

    /* Queued commands take memory, so the host stays at most two batches ahead. */
    cl_event previous_batch = NULL;
    for (size_t step = 0; step < steps && !kiln_status(k); step++) {
        queue_step(k, &plate, step % 2 == 1);
        if (step % STEPS_IN_BATCH == 0) {
            kiln_event_wait(k, previous_batch);
            kiln_marker(k, KILN_ASYNC(.replace = &previous_batch));
        }
    }

    size_t bytes = size * sizeof *grid;
    for (int side = 0; side < 2; side++) {
        struct half *half = &plate.halves[side];
        kiln_queue_activate(k, half->queue);
        for (size_t y = 0; y < size / 2; y++)
            kiln_read_at(k, half->field[steps % 2], y * bytes, row_of(grid, size, side, y), bytes,
                         NULL);
    }
}

static void step_on_host(float *next, const float *now, size_t size)
{
    for (size_t y = 0, at = 0; y < size; y++)
        for (size_t x = 0; x < size; x++, at++) {
            float left = x > 0 ? now[at - 1] : 1, right = x < size - 1 ? now[at + 1] : 0;
            float up = y > 0 ? now[at - size] : 0, down = y < size - 1 ? now[at + size] : 0;
            next[at] = (now[at] + (left + right) + (up + down)) * 0.2f;
        }
}

int main(int argc, char **argv)
{
    size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 256;
    size_t steps = argc > 2 ? strtoul(argv[2], NULL, 10) : 500;
    if (size < 4 || size > 32768 || size % 2 || steps < 1 || steps > INT32_MAX) {
        fprintf(stderr, "usage: heat [SIZE [STEPS]], where SIZE is even and from 4 to 32768\n");
        return 2;
    }
    size_t cells = size * size;
    float *grid = calloc(3 * cells, sizeof *grid);
    if (!grid) {
        perror("heat");
        return 1;
    }
    float *host[2] = {grid + cells, grid + 2 * cells};
    /* Warmer towards the bottom, so that heat crosses the seam. */
    for (size_t i = 0; i < cells; i++)
        grid[i] = host[0][i] = (float)i / (float)cells + (float)(i % 7) / 7;

    const char *how;
    kiln *k = open_two(&how);
    if (k)
        solve(k, grid, size, steps);
    bool failed = kiln_status(k) != CL_SUCCESS;
    if (failed) {
        fprintf(stderr, "%s\n", kiln_error(k));
    } else {
        for (size_t step = 0; step < steps; step++)
            step_on_host(host[(step + 1) % 2], host[step % 2], size);
        size_t wrong = 0;
        for (size_t i = 0; i < cells; i++)
            wrong += !(fabsf(grid[i] - host[steps % 2][i]) <= 1e-6f);
        printf("%zu steps on %s: %zu of %zu cells are wrong\n", steps, how, wrong, cells);
        failed = wrong > 0;
    }
    kiln_close(k);
    free(grid);
    return failed;
}
