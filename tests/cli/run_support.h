/* What the tests of kiln run share. */
#ifndef TESTS_CLI_RUN_SUPPORT_H
#define TESTS_CLI_RUN_SUPPORT_H

#include "formats/npy.h"
#include "support/support.h"

/* Runs "kiln run kernels.cl WORDS", where `words` has spaces between them. */
struct process run_kernel(const char *words);

/* The standard output of a run that must succeed. */
const char *output_of(const char *words);

/* The standard error of a run that must end with `status` and print no result. */
const char *failure_of(int status, const char *words);

/* Words that run the kernel `keep` on one NAME=VALUE, and print that buffer. */
const char *keeping(const char *assignment);

void save_array(const char *path, struct npy_array array);

/* Checks a .npy file's type, its shape, given as in "(2, 3)", and its elements. */
void assert_saved(const char *path, enum npy_type type, const char *shape, const void *data);

#endif
