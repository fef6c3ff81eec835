/* The particles example, with no display. */
#include "formats/one_page.h"
#include "support/support.h"

#include <stdlib.h>

#define PARTICLES (BUILD_DIR "/examples/particles/particles")
#define WIDTH ((size_t)1280)
#define HEIGHT ((size_t)720)

static const uint8_t *render(const char *frames)
{
    assert_exit(
        RUN("DISPLAY=", "KILN_CACHE=off", PARTICLES, "--png", "out.png", "--frames", frames), 0);
    struct picture picture;
    struct format_error error;
    assert_true(picture_load("out.png", &picture, &error));
    assert_int_equal(picture.width, WIDTH);
    assert_int_equal(picture.height, HEIGHT);
    assert_int_equal(picture.channels, 3);
    uint8_t *pixels = scratch_keep(malloc(WIDTH * HEIGHT * 3));
    memcpy(pixels, picture.pixels, WIDTH * HEIGHT * 3);
    picture_free(&picture);
    return pixels;
}

/* Of one channel, over the square of 64 pixels around a place. */
static size_t mean(const uint8_t *pixels, size_t x, size_t y, size_t channel)
{
    size_t sum = 0;
    for (size_t row = y - 32; row < y + 32; row++)
        for (size_t column = x - 32; column < x + 32; column++)
            sum += pixels[(row * WIDTH + column) * 3 + channel];
    return sum / 64 / 64;
}

static void stars_form_a_bright_core_and_a_blue_disc_and_move(void **state)
{
    (void)state;
    const uint8_t *first = render("1"), *second = render("2");
    assert_in_range(mean(first, WIDTH / 2, HEIGHT / 2, 0), 200, 255);
    assert_in_range(mean(first, 32, 32, 0), 0, 10);
    /* The disc rises to the right, so this also tells which way up the picture is. */
    size_t x = WIDTH / 2 + 300, above = HEIGHT / 2 - 120, below = HEIGHT / 2 + 120;
    assert_true(mean(first, x, above, 2) > mean(first, x, above, 0) + 5);
    assert_true(mean(first, x, above, 2) > mean(first, x, below, 2) + 5);

    size_t changed = 0;
    for (size_t i = 0; i < WIDTH * HEIGHT * 3; i++)
        changed += first[i] != second[i];
    assert_true(changed > WIDTH * HEIGHT / 10);
}

static void a_count_of_frames_that_is_none_is_refused(void **state)
{
    (void)state;
    struct process process = RUN(PARTICLES, "--png", "out.png", "--frames", "0");
    assert_exit(process, 2);
    assert_contains(process.err, "--frames takes a whole number");
    assert_int_equal(count_files("out.png"), 0);
}

static void a_failure_to_open_is_reported_with_its_own_cause(void **state)
{
    (void)state;
    struct process process = RUN("KILN_DEVICE=nonesuch", PARTICLES, "--png", "out.png");
    assert_exit(process, 1);
    assert_contains(process.err, "nonesuch");
    assert_int_equal(count_files("out.png"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(stars_form_a_bright_core_and_a_blue_disc_and_move),
        SCRATCH_TEST(a_count_of_frames_that_is_none_is_refused),
        SCRATCH_TEST(a_failure_to_open_is_reported_with_its_own_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
