/* One call of a primitive.
 *
 * A primitive describes its work as variables, functions and settings, and then launches kernels
 * (run.h). The description becomes the start of their source (generate.h), and the files in
 * kernels/ follow it. Every kernel takes all the variables, and has them as the fields of one
 * struct, `s`.
 *
 * After a failure, every function here does nothing, so a primitive is straight-line code. */
#ifndef ALGO_PRIMITIVES_CALL_H
#define ALGO_PRIMITIVES_CALL_H

#include "algo/common/arguments.h"
#include "algo/primitives/element.h"
#include "algo/primitives/expression.h"

#define MOST_USER_VARIABLES 32
#define MOST_VARIABLES (MOST_USER_VARIABLES + 16)
#define MOST_FUNCTIONS 6
#define MOST_SETTINGS 16
#define MOST_TEXTS 8
#define LONGEST_NAME 63

struct variable {
    char name[LONGEST_NAME + 1];
    bool is_users;   /* its field is then called user_NAME */
    bool is_visible; /* to expressions */
    struct element element;
    kiln_argument argument;

    /* Of a buffer. */
    bool is_buffer;
    bool is_scratch; /* so it is the call's own */
    unsigned access; /* enum buffer_access */
    size_t count;
    cl_mem_flags flags;
    struct placement placement;
};

enum function_kind {
    FUNCTION_OF_ELEMENTS, /* NAME(s, i, elements) */
    FUNCTION_STATEMENTS,  /* NAME(s, i, &elements) */
    FUNCTION_OF_PAIR,     /* NAME(s, a, b) */
    FUNCTION_CONSTANT     /* NAME(s) */
};

/* An expression, as a function for the kernels. */
struct user_function {
    enum function_kind kind;
    const char *name;
    const char *label; /* for messages, such as "the condition" */
    const char *text;
    struct bytes result, operand; /* types */
};

/* A macro or a typedef for the kernels. */
struct setting {
    const char *name;
    uint64_t number;
    struct bytes type; /* empty for a macro */
};

/* How work is divided. A work-item loads `rows` chunks of `chunk` consecutive elements at a time,
 * which makes a work-group's tile. A work-group goes through a span of whole tiles. */
struct launch_shape {
    size_t group, rows, chunk;
    size_t span, groups;
    size_t most_registers; /* for each work-item, on a device that takes PTX; 0 for no limit */
};

/* A result that goes to the host when the kernels are done. */
struct host_result {
    const struct variable *from;
    void *to;
};

struct call {
    kiln *k;
    const char *operation;
    struct error error;
    kiln_when when;
    const kiln_device_info *device;
    kiln_kernel_family family;
    size_t count; /* `n` */
    struct launch_shape shape;

    const char *source;
    struct variable variables[MOST_VARIABLES + 1]; /* the last takes what follows a failure */
    struct user_function functions[MOST_FUNCTIONS];
    struct setting settings[MOST_SETTINGS];
    const char *texts[MOST_TEXTS];
    struct host_result results[2];
    size_t variable_count, function_count, setting_count, text_count, result_count;

    struct cached_program *program; /* from the first launch on */
};

bool call_has_failed(const struct call *call);

/* Fails the call with CL_INVALID_VALUE. */
PRINTF_LIKE(2, 3) void call_refuse(struct call *call, const char *format, ...);

/* Fails the call if the device lacks the type. */
void call_check_precision(struct call *call, const char *name, struct element element);

void call_add_function(struct call *call, struct user_function function);
void call_define(struct call *call, const char *name, uint64_t number);
void call_define_type(struct call *call, const char *name, struct element element);

/* Adds one of the files in kernels/. */
void call_add_text(struct call *call, const char *text);

#endif
