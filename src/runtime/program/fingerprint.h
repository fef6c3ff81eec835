/* Telling builds apart for the tuner. */
#ifndef RUNTIME_PROGRAM_FINGERPRINT_H
#define RUNTIME_PROGRAM_FINGERPRINT_H

#include <kiln/program.h>

/* As kiln_program_key(), but covers only the request, the device and the driver's version. The
 * compiler's files and the exact chip are left out: every tuning candidate is correct with any
 * compiler, so a tuning result can outlive a rebuilt driver package. */
cl_int program_fingerprint(kiln *k, const kiln_program_options *options, char fingerprint[65]);

#endif
