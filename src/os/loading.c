/* Loading a library, with the dynamic linker. */
#include "os/loading.h"

#include <dlfcn.h>
#include <string.h>

const char *os_load_functions(const char *library, const struct os_function *functions,
                              size_t count)
{
    /* It is never closed, since a BLAS may have started threads. */
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    if (!loaded)
        return dlerror();
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(loaded, functions[i].name);
        if (!address)
            return dlerror();
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return NULL;
}
