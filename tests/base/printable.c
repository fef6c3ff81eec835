/* Text that is safe to show. */
#include "base/printable.h"
#include "support/support.h"

PRINTF_LIKE(1, 2) static const char *shown(const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    printable_vformat(&text, format, values);
    va_end(values);
    return scratch_keep(text.data);
}

static void control_characters_are_spelled_out_and_letters_stay(void **state)
{
    (void)state;
    assert_string_equal(shown("'%s'", "\a\t\r\n\033\x7f"), "'\\x07\\t\\x0d\\n\\x1b\\x7f'");
    assert_string_equal(shown("'%s'", "\x9b \xc2\x9b \xe2\x80\xa8 \xe0\x80\x9b"),
                        "'\\x9b \\u009b \\u2028 \xe0\\x80\\x9b'");
    assert_string_equal(shown("'%s'", "ś → 日本 😀 \\ \xe9"), "'ś → 日本 😀 \\ \xe9'");
}

static void only_the_format_and_whole_messages_break_lines(void **state)
{
    (void)state;
    assert_string_equal(shown("%s: %d\n\n%s.\n", "a\nb", 1, "c\nd"), "a\\nb: 1\n\nc\\nd.\n");
    assert_string_equal(shown("%s says:\n%s", "a\nb", "c\r\n\td\r"), "a\\nb says:\nc\n\td\\x0d");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(control_characters_are_spelled_out_and_letters_stay),
        SCRATCH_TEST(only_the_format_and_whole_messages_break_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
