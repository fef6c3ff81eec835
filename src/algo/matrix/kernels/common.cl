/* Types and sums for all kernels that work with a matrix.
 *
 * REAL is the matrix's type, SUM the type that a row is added up in, WIDTH the lanes of a vector
 * and GROUP the size of a work-group, which is 1 on a CPU. Every sum has a fixed order, and none is
 * atomic, so results repeat bit for bit. */

#if WIDEST == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define INLINE static inline __attribute__((always_inline))
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

/* Kernels' parameters have these types. As typedefs they would cost a build a second compile. */
#define real REAL
#define sum SUM
#define reals JOIN(REAL, WIDTH)

typedef JOIN(REAL, 2) pair;
typedef JOIN(SUM, WIDTH) sums;

#define load_reals JOIN(vload, WIDTH)
#define to_sums JOIN(convert_, JOIN(SUM, WIDTH))

#define FOLD_2(f, v) f((v).lo, (v).hi)
#define FOLD_4(f, v) FOLD_2(f, f((v).lo, (v).hi))
#define FOLD_8(f, v) FOLD_4(f, f((v).lo, (v).hi))
#define FOLD_16(f, v) FOLD_8(f, f((v).lo, (v).hi))
#define PLUS(a, b) ((a) + (b))
#define add_lanes(v) JOIN(FOLD_, WIDTH)(PLUS, v)
#define largest_lane(v) JOIN(FOLD_, WIDTH)(fmax, v)
