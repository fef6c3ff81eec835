/* Kernels that do next to nothing, so that the host's side of a call is what gets measured. */

#define UPDATE(name, operation)                                                                    \
    kernel void name(float factor, global const float *x, global float *y)                         \
    {                                                                                              \
        size_t i = get_global_id(0);                                                               \
        y[i] = factor * x[i] operation y[i];                                                       \
    }

UPDATE(scale_and_add, +)
UPDATE(scale_and_subtract, -)
UPDATE(scale_and_multiply, *)
UPDATE(scale_and_divide, /)
