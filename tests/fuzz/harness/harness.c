/* libFuzzer's entry points. Paths on the command line must be absolute. */
#include "harness.h"

#include "base/file.h"
#include "cache/format/digest.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char scratch[] = "/tmp/kiln-fuzz-XXXXXX";
static int corpus = -1;

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

void fuzz_add_seed(struct bytes seed)
{
    struct digest digest = digest_of(seed);
    struct digest_name name = digest_name(&digest);
    if (corpus >= 0)
        fuzz_require(!file_replace((struct replacement){corpus, name.text, "seed", 0}, seed));
}

static void remove_scratch(void)
{
    file_remove_tree(AT_FDCWD, scratch);
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    corpus = open((*words)[*count - 1], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    fuzz_require(mkdtemp(scratch) && !atexit(remove_scratch) && !chdir(scratch));
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one((struct bytes){(const char *)data, size});
    return 0;
}
