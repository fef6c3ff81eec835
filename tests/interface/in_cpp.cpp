/* The public macros as C++ sees them, and what only C++ can do with a launch. */
#include <utility>
#include <vector>

/* This also shows that Kiln's headers bear being wrapped so. */
extern "C" {
#include "runtime/group.h"
}

#include "interface/both_languages.h"

template <size_t... index> static void run_with_floats(std::index_sequence<index...>)
{
    kiln_run(k, kernel_named("one"), kiln_1d(1), static_cast<float>(index)...);
}

static void parameter_packs_of_any_length_are_checked(void **)
{
    run_with_floats(std::make_index_sequence<1>());
    assert_fine(k);
    run_with_floats(std::make_index_sequence<40>());
    assert_failed(k, CL_INVALID_KERNEL_ARGS, "but 40 were passed");
}

static void temporaries_last_through_a_launch(void **)
{
    std::vector<float> sums(1);
    pair zeros{};
    cl_mem out = kiln_array(k, sums.data(), sums.size());
    kiln_run(k, kernel_named("add"), kiln_1d(1), out, 1.0f, cl_uchar{2}, cl_long{4},
             cl_float4{{0, 0, 0, 8}}, kiln_struct(zeros), kiln_local(KILN_FLOAT, 1), kiln_null());
    kiln_read(k, out, sums.data(), sizeof(float));
    assert_true(sums[0] == 16);
}

int main()
{
    const CMUnitTest tests[] = {TESTS_OF_BOTH_LANGUAGES,
                                GROUP_TEST(parameter_packs_of_any_length_are_checked),
                                GROUP_TEST(temporaries_last_through_a_launch)};
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
