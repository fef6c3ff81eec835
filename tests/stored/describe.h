/* Every field of a set of samples, as today's readers see it. */
#ifndef TESTS_STORED_DESCRIBE_H
#define TESTS_STORED_DESCRIBE_H

#include "base/buffer.h"

/* Of the samples in the working folder, a line for each field, until the test ends. Each release's
 * contents.txt has this text, so lines may be added but none may be reworded. */
const char *describe_samples(void);

struct bytes bytes_in(const char *path);

#endif
