/* The public macros, as C sees them. */
#include "runtime/group.h"

#include "interface/both_languages.h"

int main(void)
{
    const struct CMUnitTest tests[] = {TESTS_OF_BOTH_LANGUAGES};
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
