/* For a build with libpng and libjpeg. */
#include "formats/picture.h"

bool picture_check_format(enum picture_format format, struct format_error *error)
{
    (void)format, (void)error;
    return true;
}
