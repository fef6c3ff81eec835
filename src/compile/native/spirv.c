/* The little that Kiln reads in a SPIR-V module. */
#include "compile/native/spirv.h"

#include "cache/format/fields.h"
#include "compile/native/signature.h"

#include <stdlib.h>
#include <string.h>

/* A module is five words of header, then instructions. Each begins with a word that has its length
 * in the upper half and its opcode in the lower. */
enum {
    MAGIC = 0x07230203,
    HEADER_WORDS = 5,
    OP_NAME = 5,
    OP_ENTRY_POINT = 15,
    OP_CAPABILITY = 17,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    CAPABILITY_KERNEL = 6
};

static uint32_t word_at(struct bytes module, size_t index)
{
    uint32_t magic, word;
    memcpy(&magic, module.data, sizeof magic);
    memcpy(&word, module.data + index * sizeof word, sizeof word);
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
    size_t count = module.size / sizeof(uint32_t), index = HEADER_WORDS;
    uint32_t opcode = 0;
    bool is_for_opencl = false;
    while (index < count) {
        uint32_t length = word_at(module, index) >> 16;
        opcode = word_at(module, index) & 0xffff;
        if (length == 0 || length > count - index)
            break;
        is_for_opencl |= opcode == OP_CAPABILITY && length == 2 &&
                         word_at(module, index + 1) == CAPABILITY_KERNEL;
        index += length;
    }
    if (index * sizeof(uint32_t) != module.size || opcode != OP_FUNCTION_END)
        return error_set(error, CL_INVALID_VALUE,
                         "%s is SPIR-V that is cut short or damaged, or has no function", name);
    if (!is_for_opencl)
        return error_set(error, CL_INVALID_VALUE,
                         "%s is SPIR-V for graphics: it lacks OpenCL's Kernel capability", name);
    return CL_SUCCESS;
}

/* Both a kernel's entry point and, in newer translators' output, the function that it wraps go by
 * its name. Strings are taken in a little-endian module's byte order. */
static void note_name(struct bytes module, size_t index, const char **names, size_t bound)
{
    uint32_t opcode = word_at(module, index) & 0xffff, length = word_at(module, index) >> 16;
    size_t id_offset = opcode == OP_ENTRY_POINT ? 2 : 1;
    if ((opcode != OP_NAME && opcode != OP_ENTRY_POINT) || length <= id_offset + 1)
        return;
    uint32_t id = word_at(module, index + id_offset);
    const char *text = module.data + (index + id_offset + 1) * sizeof(uint32_t);
    if (id < bound && !names[id] && memchr(text, '\0', (length - id_offset - 1) * sizeof(uint32_t)))
        names[id] = text;
}

static void add_name(struct buffer *fields, uint32_t tag, const char *name)
{
    fields_add(fields, tag, name ? (struct bytes){name, strlen(name) + 1} : bytes_of(""));
}

void spirv_add_names(struct bytes module, struct buffer *signatures)
{
    size_t count = module.size / sizeof(uint32_t), start = 0, begun = 0;
    const char **names = spirv_is_recognised(module) ? calloc(count, sizeof *names) : NULL;
    bool is_useful = false;
    for (size_t index = HEADER_WORDS, length; names && index < count; index += length) {
        uint32_t opcode = word_at(module, index) & 0xffff;
        length = word_at(module, index) >> 16;
        if (length == 0 || length > count - index)
            break;
        note_name(module, index, names, count);
        uint32_t id = length > 2 ? word_at(module, index + 2) : 0;
        const char *name = id < count ? names[id] : NULL;
        if (opcode == OP_FUNCTION && !begun) {
            start = signatures->size;
            begun = fields_begin(signatures, SIGNATURE_NAMES);
            add_name(signatures, CL_KERNEL_FUNCTION_NAME, name);
            is_useful = false;
        } else if (opcode == OP_FUNCTION_PARAMETER && begun) {
            add_name(signatures, CL_KERNEL_ARG_NAME, name);
            is_useful |= name != NULL;
        } else if (opcode == OP_FUNCTION_END && begun) {
            fields_end(signatures, begun);
            buffer_truncate(signatures, is_useful ? signatures->size : start);
            begun = 0;
        }
    }
    if (begun)
        buffer_truncate(signatures, start);
    free(names);
}
