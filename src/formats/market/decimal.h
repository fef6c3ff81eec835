/* Parses decimal numbers as C and Fortran print them, correctly rounded and in any locale. */
#ifndef FORMATS_MARKET_DECIMAL_H
#define FORMATS_MARKET_DECIMAL_H

#include <stdbool.h>

static inline bool decimal_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Call it before decimal_parse(). */
void decimal_prepare(void);

/* Returns the end of the number at `text`, or NULL if there is none. One that is too large becomes
 * infinite. The text must end with a line end, and is changed only during the call. */
char *decimal_parse(char *text, double *value);

#endif
