/* The counterpart of absent.c: a build with the libraries supports every format. */
#include "formats/picture/codecs.h"

bool picture_check_format(enum picture_format format, struct format_error *error)
{
    (void)format, (void)error;
    return true;
}
