/* What is checked before a driver is given SPIR-V. */
#include "runtime/program/spirv.h"

#include "compile/loader.h"
#include "compile/query.h"

#include <string.h>

/* A module is five words of header, then instructions. Each begins with a word that has its length
 * in the upper half and its opcode in the lower. */
enum {
    MAGIC = 0x07230203,
    HEADER_WORDS = 5,
    OP_CAPABILITY = 17,
    OP_FUNCTION_END = 56,
    CAPABILITY_KERNEL = 6
};

static uint32_t word_at(struct bytes module, size_t place)
{
    uint32_t magic, word;
    memcpy(&magic, module.data, sizeof magic);
    memcpy(&word, module.data + place * sizeof word, sizeof word);
    return magic == MAGIC ? word : __builtin_bswap32(word);
}

bool spirv_is_recognised(struct bytes contents)
{
    return contents.size >= sizeof(uint32_t) && word_at(contents, 0) == MAGIC;
}

cl_int spirv_check(struct bytes module, const char *name, struct error *error)
{
    if (!spirv_is_recognised(module))
        return error_set(error, CL_INVALID_VALUE, "%s is not SPIR-V", name);
    size_t count = module.size / sizeof(uint32_t), place = HEADER_WORDS;
    uint32_t opcode = 0;
    bool is_for_opencl = false;
    while (place < count) {
        uint32_t length = word_at(module, place) >> 16;
        opcode = word_at(module, place) & 0xffff;
        if (length == 0 || length > count - place)
            break;
        is_for_opencl |= opcode == OP_CAPABILITY && length == 2 &&
                         word_at(module, place + 1) == CAPABILITY_KERNEL;
        place += length;
    }
    if (place * sizeof(uint32_t) != module.size || opcode != OP_FUNCTION_END)
        return error_set(error, CL_INVALID_VALUE,
                         "%s is SPIR-V that is cut short or damaged, or has no function", name);
    if (!is_for_opencl)
        return error_set(error, CL_INVALID_VALUE,
                         "%s is SPIR-V for graphics: it lacks OpenCL's Kernel capability", name);
    return CL_SUCCESS;
}

cl_int spirv_check_device(const kiln_device_info *device, const struct request *request,
                          struct error *error)
{
    struct buffer languages = {0};
    if (device->opencl_version >= 210)
        query_device_text(&loader_dispatch, device->id, CL_DEVICE_IL_VERSION, &languages);
    struct bytes rest = request->parts, value;
    uint32_t id;
    if (!strstr(buffer_text(&languages), "SPIR-V"))
        error_set(error, CL_INVALID_OPERATION, "%.*s is SPIR-V, which %s does not take",
                  BYTES_FORMAT(request->name), device->name);
    else if (device->opencl_version < 220 && request_next_constant(&rest, &id, &value))
        error_set(error, CL_INVALID_OPERATION,
                  "specialization constants need OpenCL 2.2, which %s does not have", device->name);
    buffer_free(&languages);
    return error->code;
}
