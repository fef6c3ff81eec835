/* Reading a string of build options. */
#include "cache/option_list.h"

#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct bytes next_word(struct bytes *rest)
{
    while (rest->size && is_space(rest->data[0]))
        *rest = bytes_after(*rest, 1);
    size_t length = 0;
    for (bool quoted = false; length < rest->size && (quoted || !is_space(rest->data[length]));
         length++)
        quoted ^= rest->data[length] == '"';
    struct bytes word = {rest->data, length};
    *rest = bytes_after(*rest, length);
    return word;
}

static enum option_kind kind_of(struct bytes word)
{
    static const char *const pass_through[] = {"-Wp,", "-Wl,", "-Wa,", NULL};
    static const char *const harmless[] = {
        "-cl-",   "-W",    "-O",          "-U",          "-create-library",      "-spir-std=",
        "-fno-",  "-ffp-", "-fdenormal-", "-ffast-math", "-enable-link-options", "-funroll",
        "-fbin-", NULL};
    if (bytes_start_with(word, "-D"))
        return OPTION_DEFINE;
    if (bytes_start_with(word, "-I"))
        return OPTION_INCLUDE;
    if (bytes_start_with(word, "-g"))
        return OPTION_DEBUG;
    if (bytes_start_with_any(word, pass_through))
        return OPTION_UNKNOWN;
    return bytes_are(word, "-w") || bytes_start_with_any(word, harmless) ? OPTION_OTHER
                                                                         : OPTION_UNKNOWN;
}

bool option_next(struct bytes *rest, struct build_option *option)
{
    if (rest->size == 0)
        return false;
    struct bytes word = next_word(rest);
    if (word.size == 0)
        return false;
    *option = (struct build_option){kind_of(word), word, {"", 0}};
    if (option->kind == OPTION_DEFINE || option->kind == OPTION_INCLUDE || bytes_are(word, "-U")) {
        option->value = word.size == 2 ? next_word(rest) : bytes_after(word, 2);
        option->text = bytes_between(word.data, option->value.data + option->value.size);
    }
    return true;
}

bool option_is_plain(struct bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c <= ' ' || c > '~' || strchr("\"'\\", c))
            return false;
    }
    return text.size > 0;
}

static void add_define_line(struct buffer *lines, struct bytes value)
{
    struct bytes name = {"", 0};
    bool has_value = bytes_contain(value, "=");
    bytes_split(&value, '=', &name);
    buffer_format(lines, "#define %.*s %.*s%s\n\n", BYTES_FORMAT(name), BYTES_FORMAT(value),
                  has_value ? "" : "1");
}

void option_add_definition(struct buffer *lines, struct bytes value)
{
    add_define_line(lines, value);
    if (option_is_plain(value))
        return;
    struct buffer bare = {0}, escaped = {0};
    for (size_t i = 0; i < value.size; i++) {
        bool is_quote = value.data[i] == '"' || value.data[i] == '\'';
        if (!is_quote && value.data[i] != '\\')
            buffer_append(&bare, &value.data[i], 1);
        if (value.data[i] != '\\' && (!is_quote || (i && value.data[i - 1] == '\\')))
            buffer_append(&escaped, &value.data[i], 1);
    }
    add_define_line(lines, buffer_bytes(&bare));
    add_define_line(lines, buffer_bytes(&escaped));
    lines->failed |= bare.failed || escaped.failed;
    buffer_free(&bare);
    buffer_free(&escaped);
}
