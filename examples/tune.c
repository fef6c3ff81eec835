/* Tunes a kernel on the first run, and finds the winner again on later ones. Run it in the folder
 * that has tune.cl. */
#include <kiln/kiln.h>

#include <stdio.h>

#define COUNT ((size_t)1 << 20)

static float numbers[COUNT], squares[COUNT];
static cl_mem in, out;

static void launch(kiln *k, const kiln_candidate *candidate, void *unused)
{
    (void)unused;
    kiln_range items = kiln_1d(COUNT / (size_t)candidate->values[0]);
    kiln_run(k, candidate->kernel, kiln_grouped(items, candidate->group), in, out);
}

static bool check(kiln *k, const kiln_candidate *candidate, void *unused)
{
    (void)candidate, (void)unused;
    bool is_right = !kiln_read(k, out, squares, sizeof squares);
    for (size_t i = 0; i < COUNT; i++)
        is_right &= squares[i] == numbers[i] * numbers[i];
    return is_right;
}

int main(void)
{
    for (size_t i = 0; i < COUNT; i++)
        numbers[i] = (float)(i % 1000 + 1);

    kiln *k = kiln_open(NULL);
    in = kiln_array(k, numbers, COUNT);
    out = kiln_zeros(k, KILN_FLOAT, COUNT);
    const kiln_tune_options *options =
        KILN_TUNE_OPTIONS(.program = KILN_PROGRAM_OPTIONS(KILN_FILES("tune.cl")),
                          .kernel = "square", KILN_DEFINES("EACH=1,4"),
                          .local_sizes = (kiln_range[]){kiln_1d(64), kiln_1d(256)},
                          .local_size_count = 2, .launch = launch, .check = check, .outputs = &out,
                          .output_count = 1);

    const kiln_tuning *stored = kiln_tuned(k, options);
    const kiln_tuning *tuning = stored ? stored : kiln_tune(k, options);
    if (tuning)
        launch(k, tuning->winner, NULL);
    bool is_done = tuning && check(k, tuning->winner, NULL);
    if (is_done)
        printf("%s: %s\n", stored ? "stored" : "tuned", tuning->winner->label);
    else
        fprintf(stderr, "%s\n", kiln_status(k) ? kiln_error(k) : "the winner's squares are wrong");
    kiln_close(k);
    return !is_done;
}
