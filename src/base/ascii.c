/* Letters and numbers as they are in the "C" locale. */
#include "base/ascii.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

static locale_t plain;

static void create_locale(void)
{
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t ascii_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_locale);
    return plain;
}

char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool ascii_is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

bool ascii_is_letter_or_digit(char letter)
{
    char lower = ascii_lower(letter);
    return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9');
}

bool ascii_same(const char *a, const char *b)
{
    return strcasecmp_l(a, b, ascii_locale()) == 0;
}

bool ascii_same_start(const char *a, const char *b, size_t size)
{
    return strncasecmp_l(a, b, size, ascii_locale()) == 0;
}

bool ascii_contains(const char *text, const char *part)
{
    size_t size = strlen(part);
    while (!ascii_same_start(text, part, size))
        if (!*text++)
            return false;
    return true;
}
