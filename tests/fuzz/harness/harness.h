/* What the fuzz targets share. A target runs in an empty working folder, which is removed at the
 * end, and defines the first two functions. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/buffer.h"

/* Runs once, first. It calls fuzz_add_seed for each input to start from. */
void fuzz_prepare(void);

void fuzz_one(struct bytes input);

/* Writes a seed into the corpus, if the command line ends with one. */
void fuzz_add_seed(struct bytes seed);

/* Ends the run with a finding unless the condition holds. */
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

#endif
