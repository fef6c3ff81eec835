/* A first look at each row of a level's matrix. All kernels of the set-up have a work-item for each
 * row, and see the matrix times `sign`, which makes its diagonal positive.
 *
 *   components  for a system such as elasticity, which of a point's unknowns the row is; else null
 *   sizes       the sum of the finest level's diagonal entries that the row's own is made of
 *   diagonal    zero if that is lost in their rounding, as at the last level of a singular matrix
 *   strongest   the row's greatest coupling, or zero if the row is left to the smoother */

#define INLINE static inline __attribute__((always_inline))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define real REAL
#define pair JOIN(REAL, 2)
#define NONE UINT_MAX
#define EPSILON (sizeof(real) == 4 ? 0x1p-23f : 0x1p-52f)

#define ROW_PARAMETERS                                                                             \
    uint row_count, __global const uint *starts, __global const uint *columns,                     \
        __global const real *values, real sign, __global const uchar *components,                  \
        __global real *diagonal, __global real *strongest

#define BEGIN_ROW                                                                                  \
    const uint row = get_global_id(0);                                                             \
    if (row >= row_count)                                                                          \
    return

#define FOR_EACH_ENTRY(i) for (size_t i = starts[row], end = starts[row + 1]; i < end; i++)

/* How hard an entry pulls its two unknowns together. It is not positive for the diagonal, for
 * different components, or for an entry of the diagonal's sign. */
#define COUPLING(i)                                                                                \
    (columns[i] == row || (components && components[columns[i]] != components[row])                \
         ? 0                                                                                       \
         : -sign * values[i])

/* A longer row would make a huge aggregate, and fill the coarser matrices. */
#define LONGEST_COARSENED_ROW 1024

/* The smoother is enough for a row whose other entries are this small beside the diagonal. */
#define DOMINATED 0.2f

/* Bit 0 says that the row looks like one of two components, and bit 1 like one of three. Such a row
 * adds up to zero over its own component, as moving a whole body takes no force, although it has
 * entries for the others. */
__kernel void recognise_components(ROW_PARAMETERS, __global uchar *fits)
{
    BEGIN_ROW;
    real all = 0;
    pair own = 0, others = 0;
    FOR_EACH_ENTRY(i)
    {
        real value = values[i];
        bool of_two = columns[i] % 2 == row % 2, of_three = columns[i] % 3 == row % 3;
        all += fabs(value);
        own += (pair)(of_two ? value : 0, of_three ? value : 0);
        others += fabs((pair)(of_two ? 0 : value, of_three ? 0 : value));
    }
    fits[row] = (fabs(own.x) < 1e-4f * all && others.x > 0.02f * all) |
                (fabs(own.y) < 1e-4f * all && others.y > 0.02f * all) << 1;
}

/* The finest level has no sizes yet. */
__kernel void survey_rows(ROW_PARAMETERS, __global const real *sizes)
{
    BEGIN_ROW;
    real own = 0, others = 0, most = 0;
    FOR_EACH_ENTRY(i)
    {
        own += columns[i] == row ? sign * values[i] : 0;
        others += columns[i] == row ? 0 : fabs(values[i]);
        most = max(most, COUPLING(i));
    }
    bool is_lost = !(own > (sizes ? 2 * EPSILON * sizes[row] : 0));
    bool is_long = starts[row + 1] - starts[row] > LONGEST_COARSENED_ROW;
    diagonal[row] = is_lost ? 0 : own;
    strongest[row] = is_lost || is_long || others < DOMINATED * own ? 0 : most;
}

/* The smoother divides each row by its sum of magnitudes, taken as if the diagonal were scaled to
 * ones. By Gershgorin's theorem no eigenvalue is then above 1, whatever the rows' units. */
__kernel void invert_rows(ROW_PARAMETERS, __global real *inverse)
{
    BEGIN_ROW;
    real own = diagonal[row], total = 0;
    FOR_EACH_ENTRY(i)
    {
        real other = diagonal[columns[i]];
        total += other > 0 ? fabs(values[i]) * sqrt(own / other) : 0;
    }
    inverse[row] = own > 0 ? sign / total : 0;
}

/* Here the matrix is the restriction. */
__kernel void restrict_sizes(ROW_PARAMETERS, __global const real *sizes, __global real *coarse)
{
    BEGIN_ROW;
    real total = 0;
    FOR_EACH_ENTRY(i)
    total += fabs(values[i]) * sizes[columns[i]];
    coarse[row] = total;
}
