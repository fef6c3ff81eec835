/* Reading a string of build options. */
#include "cache/scan/option_list.h"

#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* `quotes` are the characters that hold a word together. */
static struct bytes next_word(struct bytes *rest, const char *quotes)
{
    while (rest->size && is_space(rest->data[0]))
        *rest = bytes_after(*rest, 1);
    size_t length = 0;
    for (char open = 0; length < rest->size && (open || !is_space(rest->data[length])); length++) {
        char c = rest->data[length];
        if (open ? c == open : c && strchr(quotes, c))
            open = (char)(open ? 0 : c);
    }
    struct bytes word = {rest->data, length};
    *rest = bytes_after(*rest, length);
    return word;
}

/* Takes a word off a list in which each is followed by a NUL. */
static struct bytes next_listed_word(struct bytes *rest, const char *quotes)
{
    (void)quotes;
    struct bytes word = {"", 0};
    bytes_split(rest, '\0', &word);
    return word;
}

typedef struct bytes word_reader(struct bytes *rest, const char *quotes);

static bool is_one_of(struct bytes word, const char *const *words)
{
    while (*words && !bytes_are(word, *words))
        words++;
    return *words != NULL;
}

/* These lists have the options of all known drivers. One that another driver refuses does no harm
 * there, since a build that fails is never stored. */
static enum option_kind kind_of(struct bytes word)
{
    static const char *const harmless_starts[] = {
        /* OpenCL's and Clang's */
        "-cl-", "-W", "-O", "-U", "-spir-std=", "-std=", "-fno-", "-ffp-", "-fdenormal-",
        "-funroll", "-ferror-limit=",
        /* Intel's and NVIDIA's */
        "-ze-", "-nv-m",
        /* AMD's */
        "-code-object-version", "-fbin-", "-fsc-", "-frontend=", "-fuse-native", "-force-",
        "-unroll-", "-mno-", NULL};
    static const char *const harmless[] = {
        "-w", "-create-library", "-enable-link-options", "-ffast-math", "-fwrapv", "-pedantic",
        /* Intel's */
        "-dwarf-column-info",
        /* AMD's */
        "-m32", "-m64", "-legacy", "-xnack", "-falias", "-fmad-enable", "-ffma-enable",
        "-mimage-support", "-mfast-fma", "-mfast-fmaf", NULL};
    if (bytes_start_with(word, "-D"))
        return OPTION_DEFINE;
    if (bytes_start_with(word, "-I"))
        return OPTION_INCLUDE;
    if (bytes_start_with(word, "-g") || bytes_start_with(word, "-profil"))
        return OPTION_DEBUG;
    /* -Wp, -Wf and the like pass any option on to a part of the compiler. */
    if (bytes_start_with(word, "-W") && word.size > 3 && word.data[3] == ',')
        return OPTION_UNKNOWN;
    return is_one_of(word, harmless) || bytes_start_with_any(word, harmless_starts)
               ? OPTION_OTHER
               : OPTION_UNKNOWN;
}

/* Intel's compiler settings, such as -igc_opts 'ForceOCLSIMDWidth=16'. */
static bool may_name_files(struct bytes settings)
{
    static const char *const parts[] = {"Dump",    "Override", "IntfInfo", "CommandLine",
                                        "Options", " -",       "/"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (bytes_contain(settings, parts[i]))
            return true;
    return false;
}

/* Takes the value of an option that has it in a word of its own, and returns that option's kind. */
static enum option_kind take_value(struct bytes word, struct bytes *rest, word_reader *next)
{
    static const char *const languages[] = {"spir", "cl", "clc", "clc++", "clcpp", NULL};
    static const char *const others[] = {"-triple",
                                         "-target-triple",
                                         "-cl-intel-num-thread-per-eu",
                                         "-cl-intel-reqd-eu-thread-count",
                                         "-cl-intel-gtpin-scratch-area-size",
                                         "-ze-gtpin-scratch-area-size",
                                         "-code-object-version",
                                         NULL};
    if (bytes_are(word, "-x"))
        return is_one_of(next(rest, ""), languages) ? OPTION_OTHER : OPTION_UNKNOWN;
    if (bytes_are(word, "-igc_opts"))
        return may_name_files(next(rest, "\"'")) ? OPTION_UNKNOWN : OPTION_OTHER;
    if (is_one_of(word, others))
        return bytes_start_with(next(rest, ""), "-") ? OPTION_UNKNOWN : OPTION_OTHER;
    return kind_of(word);
}

static bool take_option(struct bytes *rest, struct build_option *option, word_reader *next)
{
    if (rest->size == 0)
        return false;
    struct bytes word = next(rest, "\"");
    if (word.size == 0)
        return false;
    *option = (struct build_option){.kind = take_value(word, rest, next), .value = {"", 0}};
    if (option->kind == OPTION_DEFINE || option->kind == OPTION_INCLUDE || bytes_are(word, "-U"))
        option->value = word.size == 2 ? next(rest, "\"") : bytes_after(word, 2);
    option->text = bytes_between(word.data, rest->data);
    return true;
}

bool option_next(struct bytes *rest, struct build_option *option)
{
    return take_option(rest, option, next_word);
}

bool option_next_of_words(struct bytes *rest, struct build_option *option)
{
    return take_option(rest, option, next_listed_word);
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
