/* NVIDIA's driver, as of 580.
 *
 * Its binary is PTX, which each load compiles again unless the driver's own cache has it. The
 * driver also accepts machine code (a cubin), which libcuda makes from that PTX. No document
 * promises this, so entries keep the PTX to fall back on. `bench/run machine-code` is the evidence
 * that the results are the same. */
#include "compile/driver.h"

#include "cache/option_list.h"

#include <dlfcn.h>
#include <string.h>

/* The part of CUDA's driver API that is needed, so that building Kiln needs no toolkit. Every
 * function returns zero for success. */
struct cuda {
    int (*start)(unsigned flags);
    int (*count_devices)(int *count);
    int (*get_device)(int *device, int ordinal);
    int (*get_uuid)(unsigned char uuid[CL_UUID_SIZE_KHR], int device);
    int (*retain_context)(void **context, int device);
    int (*release_context)(int device);
    int (*set_context)(void *context);
    int (*create_link)(unsigned option_count, int *options, void **values, void **link);
    int (*add_to_link)(void *link, int type, const void *data, size_t size, const char *name,
                       unsigned option_count, int *options, void **values);
    int (*complete_link)(void *link, void **code, size_t *size);
    int (*destroy_link)(void *link);
};

enum {
    CU_JIT_INPUT_PTX = 1
};

static cl_int open_cuda(struct cuda *cuda, struct error *error)
{
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"cuInit", &cuda->start},
        {"cuDeviceGetCount", &cuda->count_devices},
        {"cuDeviceGet", &cuda->get_device},
        {"cuDeviceGetUuid_v2", &cuda->get_uuid},
        {"cuDevicePrimaryCtxRetain", &cuda->retain_context},
        {"cuDevicePrimaryCtxRelease_v2", &cuda->release_context},
        {"cuCtxSetCurrent", &cuda->set_context},
        {"cuLinkCreate_v2", &cuda->create_link},
        {"cuLinkAddData_v2", &cuda->add_to_link},
        {"cuLinkComplete", &cuda->complete_link},
        {"cuLinkDestroy", &cuda->destroy_link},
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *function = library ? dlsym(library, functions[i].name) : NULL;
        if (!function) {
            error_set(error, KILN_CACHE_ERROR, "%s", dlerror());
            return KILN_CACHE_ERROR;
        }
        memcpy(functions[i].slot, &function, sizeof function);
    }
    return CL_SUCCESS;
}

static bool find_device(const struct cuda *cuda, const unsigned char *wanted, int *device)
{
    int count = 0;
    unsigned char uuid[CL_UUID_SIZE_KHR];
    if (cuda->start(0) || cuda->count_devices(&count))
        return false;
    for (int i = 0; i < count; i++)
        if (!cuda->get_device(device, i) && !cuda->get_uuid(uuid, *device) &&
            memcmp(uuid, wanted, sizeof uuid) == 0)
            return true;
    return false;
}

/* Returns CUDA's result. A NUL follows `ptx`. */
static int assemble(const struct cuda *cuda, struct bytes ptx, struct buffer *code)
{
    void *link = NULL, *made = NULL;
    size_t size = 0;
    int result = cuda->create_link(0, NULL, NULL, &link);
    if (result)
        return result;
    result = cuda->add_to_link(link, CU_JIT_INPUT_PTX, ptx.data, strlen(ptx.data) + 1, "kiln", 0,
                               NULL, NULL);
    if (!result)
        result = cuda->complete_link(link, &made, &size);
    if (!result)
        buffer_append(code, made, size);
    cuda->destroy_link(link);
    return result;
}

static cl_int make_machine_code(const cl_icd_dispatch *cl, cl_device_id device, struct bytes binary,
                                struct buffer *code, struct error *error)
{
    struct cuda cuda;
    unsigned char uuid[CL_UUID_SIZE_KHR];
    int cuda_device = 0;
    if (open_cuda(&cuda, error))
        return error->code;
    if (cl->clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) ||
        !find_device(&cuda, uuid, &cuda_device))
        return error_set(error, KILN_CACHE_ERROR, "CUDA does not know the device");

    void *context = NULL;
    int result = cuda.retain_context(&context, cuda_device);
    if (!result) {
        result = cuda.set_context(context);
        if (!result)
            result = assemble(&cuda, binary, code);
        cuda.release_context(cuda_device);
    }
    if (result)
        return error_set(error, KILN_CACHE_ERROR, "CUDA's linker failed with %d", result);
    return code->failed ? error_out_of_memory(error) : CL_SUCCESS;
}

/* Only options whose whole effect is in the PTX. Others, such as -cl-opt-disable, -g and
 * -cl-nv-maxrregcount, also steer the step from PTX to machine code. */
static bool allows_machine_code(struct bytes options)
{
    static const char *const compared[] = {"-D",
                                           "-U",
                                           "-I",
                                           "-w",
                                           "-W",
                                           "-cl-std=",
                                           "-cl-kernel-arg-info",
                                           "-cl-mad-enable",
                                           "-cl-fast-relaxed-math",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-no-signed-zeros",
                                           "-cl-denorms-are-zero",
                                           "-cl-fp32-correctly-rounded-divide-sqrt",
                                           "-cl-single-precision-constant",
                                           "-cl-strict-aliasing",
                                           NULL};
    for (struct build_option option; option_next(&options, &option);)
        if (!bytes_start_with_any(option.text, compared))
            return false;
    return true;
}

const struct driver driver_nvidia = {
    .platform_version_has = "CUDA",
    .own_variables =
        (const char *const[]){"CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_ORDER=", "CUDA_CACHE_", NULL},
    .code_variables = (const char *const[]){"CUDA_FORCE_", "CUDA_DISABLE_", NULL},
    .cache_variable = "CUDA_CACHE_PATH",
    .source_names = (const char *const[]){"<kernel>:", NULL},
    .allows_machine_code = allows_machine_code,
    .make_machine_code = make_machine_code,
};
