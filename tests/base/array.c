/* The growing array. */
#include "base/array.h"
#include "support/support.h"

struct pair {
    int key, value;
};

static void items_survive_growth(void **state)
{
    (void)state;
    ARRAY(struct pair) pairs = {0};
    for (int i = 0; i < 1000; i++)
        ARRAY_PUSH(&pairs, (struct pair){i, -i});
    assert_true(pairs.count == 1000 && pairs.capacity < 2000 && !pairs.failed);
    for (size_t i = 0; i < pairs.count; i++)
        assert_true(pairs.items[i].key == (int)i && pairs.items[i].value == -(int)i);
    ARRAY_FREE(&pairs);
    assert_true(!pairs.items && !pairs.count);
}

static void failure_keeps_the_items_and_drops_later_ones(void **state)
{
    (void)state;
    ARRAY(const char *) words = {0};
    assert_true(ARRAY_PUSH(&words, "kept"));
    assert_false(ARRAY_RESERVE(&words, SIZE_MAX));
    assert_false(ARRAY_PUSH(&words, "dropped"));
    assert_int_equal(words.count, 1);
    assert_string_equal(words.items[0], "kept");
    ARRAY_FREE(&words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_survive_growth),
        cmocka_unit_test(failure_keeps_the_items_and_drops_later_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
