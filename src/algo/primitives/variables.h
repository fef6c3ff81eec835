/* Adding buffers and numbers to a call, and checking them. Each function that adds a variable
 * returns it, or after a failure a harmless one. `name` is that of the kernels' field and of the
 * public parameter alike, so that messages use it. */
#ifndef ALGO_PRIMITIVES_VARIABLES_H
#define ALGO_PRIMITIVES_VARIABLES_H

#include "algo/primitives/call.h"

void variables_add_users(struct call *call, const kiln_variables *variables);

/* `type_name` may be NULL, and counts only for a buffer that has no kiln_type or has that name's
 * scalar. Without it, a struct can only be moved. */
struct variable *variables_add_buffer(struct call *call, const char *name, cl_mem buffer,
                                      const char *type_name, unsigned access);

/* The main input, which sets the call's count. Expressions see it as `x`. */
struct variable *variables_add_x(struct call *call, cl_mem buffer, const char *type_name);

/* A buffer of integers, of 32 or 64 bits, that can hold `most`. */
struct variable *variables_add_indexes(struct call *call, const char *name, cl_mem buffer,
                                       size_t most, unsigned access);

struct variable *variables_add_scratch(struct call *call, const char *name, struct element element,
                                       size_t count);

/* A scratch buffer of one element, which goes to `host` at the end. */
struct variable *variables_add_result(struct call *call, const char *name, struct element element,
                                      void *host);

/* Adds the buffers that get a count or an index: `name` for the host's, and `buffer_name` for the
 * caller's buffer. Either may be NULL. The macro `setting` tells the kernels which there are: 1 for
 * the first, and 2 for the second. */
struct count_outputs {
    const char *setting, *name, *buffer_name;
    size_t *host;
    cl_mem buffer;
};
void variables_add_counts(struct call *call, struct count_outputs outputs);

/* For an integer type, and for float or double. */
struct variable *variables_add_number(struct call *call, const char *name, kiln_type type,
                                      uint64_t number);
struct variable *variables_add_real(struct call *call, const char *name, kiln_type type,
                                    double number);

/* Changes an integer between two launches. */
void variables_set_number(struct variable *variable, uint64_t number);

/* These fail the call unless the buffer has at least `count` elements, has exactly the call's
 * count, has the elements of `like`, or has a type that expressions can name. */
void variables_need_room(struct call *call, const struct variable *buffer, size_t count);
void variables_need_count(struct call *call, const struct variable *buffer);
void variables_need_like(struct call *call, const struct variable *buffer,
                         const struct variable *like);
void variables_need_name(struct call *call, const struct variable *variable);

/* Works out from the call's functions how they use the variables. Call it after the last. */
void variables_find_access(struct call *call);

/* Checks lengths, access flags and overlaps. */
void variables_check(struct call *call);

#endif
