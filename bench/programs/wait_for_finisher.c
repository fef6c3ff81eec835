/* Returns when the cache has nothing pending, so that the finisher disturbs no sample. */
#include "checked.h"

int main(void)
{
    if (kiln_cache_wait(NULL) != CL_SUCCESS)
        fail("%s", kiln_error(NULL));
    return 0;
}
