/* Whether inline assembly could make the assembler read a file, as .incbin and .include do. */
#ifndef CACHE_SCAN_ASSEMBLY_H
#define CACHE_SCAN_ASSEMBLY_H

#include "base/buffer.h"

enum assembly_verdict {
    ASSEMBLY_READS_NO_FILE,
    ASSEMBLY_HAS_MACROS, /* harmless unless assembly_is_mentioned() in some text */
    ASSEMBLY_MAY_READ_FILES
};

/* `text` follows the keyword asm, has its continued lines joined, and may go on past the statement.
 */
enum assembly_verdict assembly_examine(struct bytes text);

/* Whether a text has the name of such a directive anywhere. */
bool assembly_is_mentioned(struct bytes text);

#endif
