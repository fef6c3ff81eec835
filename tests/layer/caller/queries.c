/* Every query of a program or kernel: for the size, with room, and with too little. */
#include "caller.h"

#include <string.h>

enum function {
    PROGRAM,
    BUILD,
    KERNEL,
    ARGUMENT,
    WORK_GROUP
};

enum form {
    BYTES,
    TEXT,
    HANDLES, /* addresses differ from run to run */
    NONZERO  /* and so do the sizes of PoCL's binaries */
};

struct query {
    cl_uint code;
    enum form form;
    const char *name;
};
#define QUERY(code, form)                                                                          \
    {                                                                                              \
        code, form, #code                                                                          \
    }

struct subject {
    enum function function;
    cl_program program;
    cl_kernel kernel;
    cl_device_id device;
    cl_uint argument;
};

static cl_int ask(const struct subject *of, cl_uint code, size_t room, void *value, size_t *size)
{
    switch (of->function) {
    case PROGRAM:
        return clGetProgramInfo(of->program, code, room, value, size);
    case BUILD:
        return clGetProgramBuildInfo(of->program, of->device, code, room, value, size);
    case KERNEL:
        return clGetKernelInfo(of->kernel, code, room, value, size);
    case ARGUMENT:
        return clGetKernelArgInfo(of->kernel, of->argument, code, room, value, size);
    default:
        return clGetKernelWorkGroupInfo(of->kernel, of->device, code, room, value, size);
    }
}

static const char *name_handle(const struct subject *of, const void *handle)
{
    if (handle == world.context)
        return "context";
    if (handle == world.devices[0] || handle == world.devices[1])
        return handle == world.devices[0] ? "first device" : "second device";
    return handle == of->program ? "its program" : "unknown";
}

static void drop_numbers_after(char *text, const char *start)
{
    for (char *at = text; (at = strstr(at, start));) {
        at += strlen(start);
        size_t digits = strspn(at, "0123456789");
        if (at[digits] == ':')
            memmove(at, at + digits, strlen(at + digits) + 1);
    }
}

/* Logs give the source a temporary name: PoCL a file's, and Intel's runtime a running number. The
 * latter also prints an address for wrong link options. Clang numbers the definitions on its
 * command line, of which Kiln adds one. */
static void mask_names(char *text)
{
    for (char *at = text; (at = strstr(at, "tempfile"));)
        for (at += strlen("tempfile"); *at && !strchr(".:", *at); at++)
            *at = 'X';
    drop_numbers_after(text, "\n");
    drop_numbers_after(text, "included from ");
    drop_numbers_after(text, "<command line>:");
    char *address = strstr(text, "Unrecognized link options");
    if (address)
        *strchr(address, ' ') = '\0';
}

/* A known difference. When PoCL 3.1 fails to link, it puts in the log what LLVM has remarked on any
 * program of the context so far, hidden ones included. */
static void drop_stray_remarks(char *text)
{
    char *first = strstr(text, "ignoring debug info");
    const char *after = first ? strstr(first, "Device ") : NULL;
    if (after)
        memmove(first, after, strlen(after) + 1);
}

static void show_text(char *text, size_t size)
{
    putchar(' ');
    for (size_t i = 0; i < size; i++)
        if (text[i] < ' ')
            text[i] = text[i] ? '|' : '$';
    fwrite(text, 1, size, stdout);
}

static void show(const struct subject *of, enum form form, void *value, size_t size)
{
    if (form == TEXT)
        show_text(value, size);
    for (size_t i = 0; form == BYTES && i < size && i < 32; i++)
        printf(" %02x", ((unsigned char *)value)[i]);
    for (size_t i = 0; form == HANDLES && i < size / sizeof(void *); i++)
        printf(" %s", name_handle(of, ((void **)value)[i]));
    for (size_t i = 0; form == NONZERO && i < size / sizeof(size_t); i++)
        printf(" %s", ((size_t *)value)[i] ? "some" : "none");
}

static void answer(const struct subject *of, struct query query)
{
    static void *value[8192];
    size_t size = 0, again = 0;
    printf("  %s", query.name);
    cl_int status = ask(of, query.code, 0, NULL, &size);
    cl_int too_short =
        size > 1 && size < sizeof value ? ask(of, query.code, size - 1, value, NULL) : 1;
    memset(value, 0, sizeof value);
    cl_int whole = ask(of, query.code, sizeof value - 1, value, &again);
    size_t masked = 0;
    if (query.code == CL_PROGRAM_BUILD_LOG) {
        char *log = (char *)value;
        masked = strlen(log);
        mask_names(log);
        drop_stray_remarks(log);
        masked -= strlen(log);
    }
    /* What a failed query does with the size is not specified. */
    if (status && whole) {
        printf(": %d; whole: %d\n", status, whole);
        return;
    }
    printf(": %d, %zu bytes; short: %d; whole: %d, %zu bytes", status, size - masked, too_short,
           whole, again - masked);
    if (!whole)
        show(of, query.form, value, again - masked);
    putchar('\n');
}

static void answer_all(struct subject of, const struct query *queries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        answer(&of, queries[i]);
    answer(&of, (struct query)QUERY(CL_DEVICE_NAME, BYTES));
}

void describe_program(struct program *program)
{
    static const struct query general[] = {QUERY(CL_PROGRAM_REFERENCE_COUNT, BYTES),
                                           QUERY(CL_PROGRAM_CONTEXT, HANDLES),
                                           QUERY(CL_PROGRAM_NUM_DEVICES, BYTES),
                                           QUERY(CL_PROGRAM_DEVICES, HANDLES),
                                           QUERY(CL_PROGRAM_SOURCE, TEXT),
                                           QUERY(CL_PROGRAM_IL, BYTES),
                                           QUERY(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, BYTES),
                                           QUERY(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, BYTES)};
    static const struct query kernels[] = {QUERY(CL_PROGRAM_NUM_KERNELS, BYTES),
                                           QUERY(CL_PROGRAM_KERNEL_NAMES, TEXT)};
    static const struct query built[] = {
        QUERY(CL_PROGRAM_BUILD_STATUS, BYTES), QUERY(CL_PROGRAM_BUILD_OPTIONS, TEXT),
        QUERY(CL_PROGRAM_BUILD_LOG, TEXT), QUERY(CL_PROGRAM_BINARY_TYPE, BYTES),
        QUERY(CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, BYTES)};
    printf("program %td:\n", program - world.programs);
    struct subject of = {.function = PROGRAM, .program = program->handle};
    answer_all(of, general, COUNT_OF(general));
    if (!listing_kernels_would_crash(program))
        answer_all(of, kernels, COUNT_OF(kernels));
    if (one_in(8))
        answer(&of, (struct query)QUERY(CL_PROGRAM_BINARY_SIZES, NONZERO));
    of.function = BUILD;
    for (cl_uint i = 0; i <= world.device_count; i++) {
        of.device = i < MOST_DEVICES ? world.devices[i] : NULL;
        answer_all(of, built, COUNT_OF(built));
    }
}

void describe_kernel(struct kernel *kernel)
{
    static const struct query general[] = {
        QUERY(CL_KERNEL_FUNCTION_NAME, TEXT),    QUERY(CL_KERNEL_NUM_ARGS, BYTES),
        QUERY(CL_KERNEL_REFERENCE_COUNT, BYTES), QUERY(CL_KERNEL_CONTEXT, HANDLES),
        QUERY(CL_KERNEL_PROGRAM, HANDLES),       QUERY(CL_KERNEL_ATTRIBUTES, TEXT)};
    static const struct query argument[] = {
        QUERY(CL_KERNEL_ARG_ADDRESS_QUALIFIER, BYTES), QUERY(CL_KERNEL_ARG_ACCESS_QUALIFIER, BYTES),
        QUERY(CL_KERNEL_ARG_TYPE_NAME, TEXT), QUERY(CL_KERNEL_ARG_TYPE_QUALIFIER, BYTES),
        QUERY(CL_KERNEL_ARG_NAME, TEXT)};
    static const struct query group[] = {QUERY(CL_KERNEL_WORK_GROUP_SIZE, BYTES),
                                         QUERY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, BYTES),
                                         QUERY(CL_KERNEL_LOCAL_MEM_SIZE, BYTES),
                                         QUERY(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, BYTES),
                                         QUERY(CL_KERNEL_PRIVATE_MEM_SIZE, BYTES),
                                         QUERY(CL_KERNEL_GLOBAL_WORK_SIZE, BYTES)};
    printf("kernel %td:\n", kernel - world.kernels);
    struct subject of = {KERNEL, kernel->parent.handle, kernel->handle, NULL, 0};
    answer_all(of, general, COUNT_OF(general));
    cl_uint count = 0;
    ask(&of, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (of.function = ARGUMENT; of.argument <= count; of.argument++)
        answer_all(of, argument, COUNT_OF(argument));
    of.function = WORK_GROUP;
    for (cl_uint i = 0; i <= world.device_count; i++) {
        of.device = i < world.device_count ? world.devices[i] : NULL;
        answer_all(of, group, COUNT_OF(group));
    }
}

cl_uint context_references(void)
{
    cl_uint count = 0;
    clGetContextInfo(world.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
    return count;
}
