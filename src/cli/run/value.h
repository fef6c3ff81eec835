/* The VALUE of NAME=VALUE, as the data that a kernel's parameter takes. */
#ifndef CLI_RUN_VALUE_H
#define CLI_RUN_VALUE_H

#include "cli/report.h"
#include "formats/npy.h"

#include <kiln/kiln.h>

struct value {
    const kiln_parameter *parameter;
    kiln_type type;         /* of an element: the parameter's, or else the prefix's */
    size_t count;           /* of elements */
    void *data;             /* laid out as on the device; NULL for local memory */
    struct npy_shape shape; /* as given, in scalars: the lanes of vectors count too */
    bool padded;            /* `data` has a fourth lane that `shape` does not */
};

/* The caller frees value->data, after a failure too. */
enum status value_parse(const kiln_parameter *parameter, const char *text,
                        const kiln_device_info *device, struct value *value);

size_t value_size(const struct value *value);
bool value_has_nan(const struct value *value);

/* One element a line, with spaces between a vector's lanes. */
void value_print(const struct value *value);

enum status value_save(const struct value *value, const char *path);

bool parameter_is_buffer(const kiln_parameter *parameter);

#endif
