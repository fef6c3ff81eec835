/* Turns PTX into machine code for the first NVIDIA GPU, independently of Kiln. */
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define CU_JIT_INPUT_PTX 1

/* Declared here, so that no CUDA toolkit is needed. */
typedef struct cuda {
    int (*initialise)(unsigned flags);
    int (*get_device)(int *device, int ordinal);
    int (*retain_context)(void **context, int device);
    int (*set_context)(void *context);
    int (*create_link)(unsigned option_count, int *options, void **values, void **link);
    int (*add_data)(void *link, int type, void *data, size_t size, const char *name,
                    unsigned option_count, int *options, void **values);
    int (*complete_link)(void *link, void **cubin, size_t *size);
} cuda;

static void load_function(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    if (!address)
        fail("%s", dlerror());
    memcpy(function, &address, sizeof address);
}

static cuda load_cuda(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        fail("%s", dlerror());
    cuda driver;
    load_function(library, "cuInit", &driver.initialise);
    load_function(library, "cuDeviceGet", &driver.get_device);
    load_function(library, "cuDevicePrimaryCtxRetain", &driver.retain_context);
    load_function(library, "cuCtxSetCurrent", &driver.set_context);
    load_function(library, "cuLinkCreate_v2", &driver.create_link);
    load_function(library, "cuLinkAddData_v2", &driver.add_data);
    load_function(library, "cuLinkComplete", &driver.complete_link);
    return driver;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: make-cubin PTX CUBIN");
    cuda driver = load_cuda();
    int device;
    void *context;
    check(driver.initialise(0), "cuInit");
    check(driver.get_device(&device, 0), "cuDeviceGet");
    check(driver.retain_context(&context, device), "cuDevicePrimaryCtxRetain");
    check(driver.set_context(context), "cuCtxSetCurrent");

    file_bytes ptx = read_file(argv[1]);
    void *link, *cubin;
    size_t size;
    check(driver.create_link(0, NULL, NULL, &link), "cuLinkCreate");
    check(driver.add_data(link, CU_JIT_INPUT_PTX, ptx.data, strlen(ptx.data) + 1, argv[1], 0, NULL,
                          NULL),
          "cuLinkAddData");
    check(driver.complete_link(link, &cubin, &size), "cuLinkComplete");
    write_file(argv[2], (file_bytes){.data = cubin, .size = size});
    free(ptx.data);
    return 0;
}
