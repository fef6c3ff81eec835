/* Telling builds apart for the tuner. */
#ifndef RUNTIME_PROGRAM_FINGERPRINT_H
#define RUNTIME_PROGRAM_FINGERPRINT_H

#include <kiln/program.h>

/* As kiln_program_key(), but for what is asked of which device and driver version. The compiler's
 * files and the exact chip are left out: every candidate of a tuning is right with any compiler, so
 * its winner may outlive a rebuilt package. */
cl_int program_fingerprint(kiln *k, const kiln_program_options *options, char fingerprint[65]);

#endif
