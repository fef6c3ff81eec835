/* Checks the products of Kiln's sparse matrices and of their peers, and times them in turns.
 *
 * A case is WORK,KIND,ENTRIES,TYPE. The work is `multiply` for y = Ax, `square` for AA, or `others`
 * for Kiln's analysis and its products with four vectors. */
#include "checked.h"
#include "contest.h"
#include "matrix_kinds.h"
#include "parallel.h"
#include "product_check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_PEERS 3
#define MOST_SIDES (1 + MOST_PEERS * MOST_VARIANTS)
#define MOST_ROUNDS 99
#define MOST_CALLS 1000 /* in one sample */
#define FIXED_ARGUMENTS 4

/* Several vectors are b times each of these, which is exact. */
static const double factors[] = {1, -2, 0.5, 4};

typedef struct settings {
    size_t rounds;
    double seconds; /* of a sample */
    char *const *modules;
} settings;

/* A case's matrix, on the host and on Kiln's device. */
typedef struct task {
    const char *name;
    kiln *k;
    linear_system a;
    expected_vector expected;
    kiln_type type;
    cl_mem values, row_starts, columns;
    kiln_matrix *matrix, *square;
} task;

typedef struct vectors {
    task *task;
    size_t count;
    bool interleaved;
    void *host;
    cl_mem x, y;
} vectors;

/* Makes the matrix from the uploaded buffers, in place of any before. */
static void create_matrix(task *t)
{
    if (t->matrix)
        kiln_release(t->k, t->matrix);
    t->matrix = kiln_matrix_create(t->k, KILN_MATRIX_OPTIONS(.row_count = t->a.n,
                                                             .values_buffer = t->values,
                                                             .row_starts_buffer = t->row_starts,
                                                             .columns_buffer = t->columns));
    kiln_wait(t->k);
    check_kiln(t->k);
}

static void run_create(const contender *self, size_t count)
{
    while (count-- > 0)
        create_matrix(self->state);
}

static void run_multiply(const contender *self, size_t count)
{
    const vectors *v = self->state;
    kiln *k = v->task->k;
    while (count-- > 0)
        kiln_matrix_multiply(k, 1, v->task->matrix, v->x, 0, v->y,
                             KILN_MULTIPLY_OPTIONS(.vector_count = v->count,
                                                   .interleaved = v->interleaved,
                                                   .when = KILN_ASYNC()));
    kiln_wait(k);
    check_kiln(k);
}

static void run_square(const contender *self, size_t count)
{
    task *t = self->state;
    while (count-- > 0) {
        if (t->square)
            kiln_release(t->k, t->square);
        t->square = kiln_matrix_product(t->k, t->matrix, t->matrix);
    }
    kiln_wait(t->k);
    check_kiln(t->k);
}

static void read_square(const contender *self, void *result)
{
    const task *t = self->state;
    const kiln_matrix_info *info = kiln_matrix_describe(t->k, t->square);
    check_kiln(t->k);
    linear_system *square = result;
    *square = system_with_room(&t->a, info->entry_count);
    kiln_read(t->k, info->row_starts, square->row_starts, (square->n + 1) * sizeof(uint32_t));
    kiln_read(t->k, info->columns, square->columns, square->entries * sizeof(uint32_t));
    kiln_read(t->k, info->values, square->values, square->entries * square->element_size);
    check_kiln(t->k);
}

static void write_vectors(void *context, size_t first, size_t end)
{
    const vectors *v = context;
    const linear_system *a = &v->task->a;
    for (size_t i = first; i < end; i++)
        for (size_t j = 0; j < v->count; j++)
            system_put(a, v->host, v->interleaved ? i * v->count + j : j * a->n + i,
                       factors[j] * system_get(a, a->b, i));
}

static vectors open_vectors(task *t, size_t count, bool interleaved)
{
    size_t length = count * t->a.n;
    vectors v = {t, count, interleaved, .host = allocate_zeros(length, t->a.element_size)};
    in_parallel(t->a.n, write_vectors, &v);
    v.x = kiln_buffer_from(t->k, t->type, 0, length, v.host);
    v.y = kiln_zeros(t->k, t->type, length);
    return v;
}

static void close_vectors(const vectors *v)
{
    kiln_release(v->task->k, v->x);
    kiln_release(v->task->k, v->y);
    free(v->host);
}

/* y starts as x, so an element that is not written shows. */
static void check_multiply(const contender *own)
{
    const vectors *v = own->state;
    const task *t = v->task;
    size_t size = t->a.element_size, bytes = v->count * t->a.n * size;
    kiln_copy(t->k, v->y, 0, v->x, 0, bytes, NULL);
    own->run(own, 1);
    kiln_read(t->k, v->y, v->host, bytes);
    check_kiln(t->k);
    for (size_t j = 0; j < v->count; j++) {
        const char *y = (char *)v->host + j * size * (v->interleaved ? 1 : t->a.n);
        if (!vector_is_right(&t->a, t->expected, y, v->interleaved ? v->count : 1, factors[j]))
            fail("%s: the result of %s is wrong", t->name, own->name);
    }
}

static void check_peer_multiply(const task *t, const contender *peer, void *y)
{
    peer->run(peer, 1);
    peer->read(peer, y);
    if (!vector_is_right(&t->a, t->expected, y, 1, 1))
        fail("%s: the result of %s is wrong", t->name, peer->name);
}

/* Returns the number of its entries. */
static size_t check_square(const task *t, const contender *side)
{
    linear_system square;
    side->run(side, 1);
    side->read(side, &square);
    if (!square_is_right(&t->a, t->expected, &square))
        fail("%s: the result of %s is wrong", t->name, side->name);
    system_free(&square);
    return square.entries;
}

static size_t open_peers(const task *t, const settings *chosen, const char *entry, contender *added)
{
    size_t count = 0;
    for (char *const *module = chosen->modules; *module; module++) {
        peer_open_function *open;
        load_peer(*module, entry, &open);
        count += open(&t->a, added + count);
    }
    return count;
}

static void close_peers(const contender *peers, size_t count)
{
    while (count-- > 0)
        if (peers[count].close)
            peers[count].close(&peers[count]);
}

/* Reports each side's samples on one line. The untimed call lets the threads of the side before go
 * to sleep, and a GPU change contexts. */
static void time_in_turns(const task *t, const settings *chosen, const contender *sides,
                          size_t count)
{
    double samples[MOST_SIDES][MOST_ROUNDS];
    for (size_t round = 0; round < chosen->rounds; round++)
        for (size_t place = 0; place < count; place++) {
            size_t i = (round + place) % count;
            double calls = fmin(ceil(chosen->seconds / time_run(&sides[i], 1)), MOST_CALLS);
            samples[i][round] = time_run(&sides[i], (size_t)calls) / calls;
        }
    for (size_t i = 0; i < count; i++) {
        printf("%s,%s", t->name, sides[i].name);
        for (size_t round = 0; round < chosen->rounds; round++)
            printf(" %.4g", samples[i][round]);
        printf("\n");
    }
}

static void measure_multiply(task *t, const settings *chosen)
{
    vectors one = open_vectors(t, 1, false);
    contender sides[MOST_SIDES] = {{.name = "kiln", .run = run_multiply, .state = &one}};
    check_multiply(&sides[0]);
    size_t peers = open_peers(t, chosen, "multiply_peer_open", sides + 1);
    for (size_t i = 1; i <= peers; i++)
        check_peer_multiply(t, &sides[i], one.host);
    time_in_turns(t, chosen, sides, 1 + peers);
    close_peers(sides + 1, peers);
    close_vectors(&one);
}

static void measure_others(task *t, const settings *chosen)
{
    vectors sets[] = {open_vectors(t, 1, false), open_vectors(t, COUNT_OF(factors), false),
                      open_vectors(t, COUNT_OF(factors), true)};
    const contender sides[] = {{.name = "kiln", .run = run_multiply, .state = &sets[0]},
                               {.name = "four", .run = run_multiply, .state = &sets[1]},
                               {.name = "interleaved", .run = run_multiply, .state = &sets[2]},
                               {.name = "create", .run = run_create, .state = t}};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        check_multiply(&sides[i]);
    time_in_turns(t, chosen, sides, COUNT_OF(sides));
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        close_vectors(&sets[i]);
}

static void measure_square(task *t, const settings *chosen)
{
    contender sides[MOST_SIDES] = {
        {.name = "kiln", .run = run_square, .read = read_square, .state = t}};
    printf("%s,result %zu\n", t->name, check_square(t, &sides[0]));
    size_t peers = open_peers(t, chosen, "square_peer_open", sides + 1);
    for (size_t i = 1; i <= peers; i++)
        check_square(t, &sides[i]);
    time_in_turns(t, chosen, sides, 1 + peers);
    close_peers(sides + 1, peers);
    kiln_release(t->k, t->square);
}

static void measure(kiln *k, const char *name, const settings *chosen)
{
    char work[32], kind[32], entries[32], type[32];
    if (sscanf(name, "%31[^,],%31[^,],%31[^,],%31s", work, kind, entries, type) != 4)
        fail("'%s' is not WORK,KIND,ENTRIES,TYPE", name);
    bool is_double = strcmp(type, "f64") == 0, is_square = strcmp(work, "square") == 0;
    task t = {.name = name, .k = k, .type = is_double ? KILN_DOUBLE : KILN_FLOAT};
    t.a = matrix_of_kind(kind, (size_t)parse_number(entries), is_double);
    printf("%s,size %zu %zu\n", name, t.a.n, t.a.entries);
    t.expected = expect_product(&t.a, is_square);
    t.values = kiln_buffer_from(k, t.type, 0, t.a.entries, t.a.values);
    t.row_starts = kiln_array(k, t.a.row_starts, t.a.n + 1);
    t.columns = kiln_array(k, t.a.columns, t.a.entries);
    create_matrix(&t);

    if (is_square)
        measure_square(&t, chosen);
    else if (strcmp(work, "multiply") == 0)
        measure_multiply(&t, chosen);
    else if (strcmp(work, "others") == 0)
        measure_others(&t, chosen);
    else
        fail("'%s' is not multiply, square or others", work);

    const void *made[] = {t.matrix, t.values, t.row_starts, t.columns};
    for (size_t i = 0; i < COUNT_OF(made); i++)
        kiln_release(k, made[i]);
    check_kiln(k);
    expected_free(t.expected);
    system_free(&t.a);
    printf("%s,done\n", name);
}

int main(int argc, char **argv)
{
    if (argc < FIXED_ARGUMENTS || argc > FIXED_ARGUMENTS + MOST_PEERS)
        fail("usage: time-matrices ROUNDS MILLISECONDS 'WORK,KIND,ENTRIES,TYPE ...' [MODULE...]");
    const settings chosen = {(size_t)parse_number(argv[1]), (double)parse_number(argv[2]) / 1e3,
                             argv + FIXED_ARGUMENTS};
    if (chosen.rounds > MOST_ROUNDS || chosen.seconds <= 0)
        fail("there can be %d rounds, of 1 ms or more", MOST_ROUNDS);
    setvbuf(stdout, NULL, _IOLBF, 0);
    kiln *k = kiln_open(NULL);
    check_kiln(k);
    for (char *rest = argv[3]; rest;)
        measure(k, strsep(&rest, " "), &chosen);
    kiln_close(k);
    return 0;
}
