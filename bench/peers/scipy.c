/* SciPy's sparse products and PyAMG, in a process that takes its turns with Kiln. scipy_sparse.py
 * has the protocol. */
#include "python_peer.h"

static const linear_system *matrix;

static void start(const linear_system *system)
{
    matrix = system;
    start_python("scipy_sparse.py", system->n * system->element_size);
    dprintf(channel, "%zu %zu %zu\n", system->element_size, system->n, system->entries);
    send_bytes(system->row_starts, (system->n + 1) * sizeof(uint32_t));
    send_bytes(system->columns, system->entries * sizeof(uint32_t));
    send_bytes(system->values, system->entries * system->element_size);
    send_bytes(system->b, result_size);
}

size_t multiply_peer_open(const linear_system *system, contender *added)
{
    start(system);
    *added = (contender){"scipy.multiply", .run = run, .read = read_result, .close = stop_python};
    return 1;
}

static void read_square(const contender *self, void *result)
{
    (void)self;
    uint64_t entries;
    dprintf(channel, "read 0\n");
    receive(&entries, sizeof entries);
    linear_system *square = result;
    *square = system_with_room(matrix, entries);
    receive(square->row_starts, (square->n + 1) * sizeof(uint32_t));
    receive(square->columns, square->entries * sizeof(uint32_t));
    receive(square->values, square->entries * square->element_size);
}

size_t square_peer_open(const linear_system *system, contender *added)
{
    start(system);
    *added = (contender){"scipy.square", .run = run, .read = read_square, .close = stop_python};
    return 1;
}

static void read_answer(const contender *self, void *result)
{
    peer_answer *answer = result;
    read_result(self, answer->x);
    receive(&answer->iterations, sizeof answer->iterations);
}

size_t answer_peer_open(const linear_system *system, contender *added)
{
    start(system);
    *added = (contender){"pyamg", .run = run, .read = read_answer, .close = stop_python};
    return 1;
}
