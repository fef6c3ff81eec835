/* Splits a stream into lines, words and numbers. */
#include "formats/market/text.h"

#include "base/buffer.h"
#include "formats/market/decimal.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

static bool ends_number(char letter)
{
    return is_blank(letter) || is_line_end(letter) || letter == '%';
}

static void move_to_word(struct text *text, char *from)
{
    while (is_blank(*from))
        from++;
    text->at = from;
}

void text_explain(struct text *text, const char *format, ...)
{
    if (text->has_failed)
        return;
    struct format_error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    format_explain(text->error, "line %zu: %s", text->line, cause.text);
    text->has_failed = true;
}

static bool refill(struct text *text)
{
    size_t kept = (size_t)(text->end - text->lines_end);
    memmove(text->window, text->lines_end, kept);
    size_t added = fread(text->window + kept, 1, MARKET_MAX_LINE - kept, text->stream);
    text->at = text->window;
    text->lines_end = text->end = text->window + kept + added;
    if (ferror(text->stream)) {
        text->has_failed = true;
        return FORMAT_FAIL(text->error, "%s", strerror(errno));
    }
    if (kept + added == 0)
        return false;
    if (kept + added < MARKET_MAX_LINE) {
        if (text->end[-1] != '\n')
            *text->end++ = '\n';
        text->lines_end = text->end;
        return true;
    }
    /* A last CR may be half of a CR LF. */
    text->lines_end -= text->end[-1] == '\r';
    while (text->lines_end > text->window && !is_line_end(text->lines_end[-1]))
        text->lines_end--;
    if (text->lines_end > text->window)
        return true;
    text->line++;
    return TEXT_FAIL(text, "the line is longer than 1 MiB");
}

static bool enter_line(struct text *text)
{
    if (text->at == text->lines_end && !refill(text))
        return false;
    text->line++;
    move_to_word(text, text->at);
    return true;
}

static void leave_line(struct text *text)
{
    char *at = text->at;
    while (!is_line_end(*at))
        at++;
    text->at = at + 1 + (at[0] == '\r' && at[1] == '\n');
}

static bool starts_with(const struct text *text, const char *mark)
{
    return bytes_start_with(bytes_between(text->at, text->end), mark);
}

bool text_open(struct text *text, FILE *stream, struct format_error *error)
{
    char *window = malloc(MARKET_MAX_LINE);
    *text = (struct text){stream, error, window, window, window, window, .line = 0};
    if (!window)
        return FORMAT_FAIL(error, "%s", strerror(ENOMEM));
    decimal_prepare();
    for (; enter_line(text); leave_line(text)) {
        if (starts_with(text, "\x1f\x8b"))
            return FORMAT_FAIL(error, "it is compressed with gzip; unpack it with gunzip first");
        if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
            return FORMAT_FAIL(error, "it is UTF-16; save it as ASCII or UTF-8");
        struct bytes rest = bytes_skip_byte_order_mark(bytes_between(text->at, text->end));
        move_to_word(text, text->end - rest.size);
        if (!is_line_end(*text->at))
            return true;
    }
    return !text->has_failed && FORMAT_FAIL(error, "the file is empty");
}

void text_close(struct text *text)
{
    free(text->window);
}

bool text_line_is_over(const struct text *text)
{
    return is_line_end(*text->at) || *text->at == '%';
}

bool text_next_line(struct text *text)
{
    do {
        leave_line(text);
        if (!enter_line(text))
            return false;
    } while (text_line_is_over(text));
    return true;
}

bool text_end_line(struct text *text, const char *after)
{
    return text_line_is_over(text) ||
           TEXT_FAIL(text, "unexpected '%s' after %s", text_take_word(text).text, after);
}

struct text_word text_take_word(struct text *text)
{
    struct text_word word = {""};
    char *at = text->at;
    for (size_t length = 0; !is_blank(*at) && !is_line_end(*at); at++) {
        int letter = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : (unsigned char)*at;
        if (length + 1 < sizeof word.text)
            word.text[length++] = (char)(letter > ' ' && letter <= '~' ? letter : '?');
    }
    move_to_word(text, at);
    return word;
}

static bool refuse_number(struct text *text, const char *name)
{
    if (text_line_is_over(text))
        return TEXT_FAIL(text, "%s is missing", name);
    struct text_word word = text_take_word(text);
    return TEXT_FAIL(text, "%s '%s' is not a number%s", name, word.text,
                     strchr(word.text, ',') ? "; use a decimal point, and spaces between numbers"
                                            : "");
}

bool text_take_real(struct text *text, const char *name, double *value)
{
    char *end = decimal_parse(text->at, value);
    if (!end || !ends_number(*end))
        return refuse_number(text, name);
    if (isinf(*value) && (decimal_is_digit(end[-1]) || end[-1] == '.'))
        return TEXT_FAIL(text, "%s %s is beyond the range of f64", name, text_take_word(text).text);
    move_to_word(text, end);
    return true;
}

/* Programs that print a table of reals write indices such as 1.000e+00. */
static bool take_real_as_whole(struct text *text, const char *name, size_t least, size_t most,
                               size_t *value)
{
    char *start = text->at;
    double real = 0;
    if (!text_take_real(text, name, &real))
        return false;
    if (real >= (double)least && real <= (double)most && real == floor(real)) {
        *value = (size_t)real;
        return true;
    }
    text->at = start;
    return TEXT_FAIL(text, "%s is %s, but must be a whole number from %zu to %zu", name,
                     text_take_word(text).text, least, most);
}

bool text_take_whole(struct text *text, const char *name, size_t least, size_t most, size_t *value)
{
    char *at = text->at;
    uint64_t sum = 0;
    for (; decimal_is_digit(*at) && sum <= most; at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    if (at == text->at || !ends_number(*at) || sum < least || sum > most)
        return take_real_as_whole(text, name, least, most, value);
    *value = (size_t)sum;
    move_to_word(text, at);
    return true;
}
