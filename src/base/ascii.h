/* Letters and numbers as they are in the "C" locale, whichever the application has set. In Turkish
 * the small letter of I is not i, and many languages have a decimal comma.
 *
 * The library uses these in place of <ctype.h> and strcasecmp(); isdigit() and isxdigit() are the
 * same everywhere. buffer_format() always writes numbers in this locale. */
#ifndef BASE_ASCII_H
#define BASE_ASCII_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

/* For uselocale() and the functions that end in _l. It is never freed. */
locale_t ascii_locale(void);

char ascii_lower(char letter);
bool ascii_is_space(char letter);
bool ascii_is_letter_or_digit(char letter);

/* These ignore letter case. The second compares at most `size` bytes. */
bool ascii_same(const char *a, const char *b);
bool ascii_same_start(const char *a, const char *b, size_t size);
bool ascii_contains(const char *text, const char *part);

#endif
