/* Chooses how a transfer is done. The thresholds come from `bench/run transfers`. */
#include "runtime/memory/route.h"

#include "os/machine.h"
#include "runtime/context.h"

#include <sys/param.h>

#define MIB ((size_t)1 << 20)

/* Below these, the threads cost what they gain, or copy no faster than the driver. */
#define SMALLEST_STAGED (16 * MIB)
#define FEWEST_STAGING_CORES 4

/* Below both, a copy takes as long as its launch, and the kernel is not worth building. */
#define FEWEST_KERNEL_ROWS 4096
#define SMALLEST_KERNEL_COPY (4 * MIB)

/* The driver pays for each row and the kernel for each unit, so in units of one or two bytes the
 * kernel wins only on short rows. */
#define MOST_SMALL_UNITS_IN_ROW 32

struct choices {
    struct owned owned;
    kiln_transfer_options options;
};

static const struct owned_kind choices_kind = {0};

static const kiln_transfer_options *options_of(const kiln *k)
{
    static const kiln_transfer_options defaults;
    const struct choices *choices = owned_find_singleton(k, &choices_kind);
    return choices ? &choices->options : &defaults;
}

/* PoCL's transfers are memcpy calls already, and no other driver has been measured. */
static bool driver_can_be_beaten(const kiln *k, const struct queue_command *command)
{
    return k->context->targets[command->device->index].driver->gains_from_staging &&
           !command->device->shares_host_memory;
}

struct staging_plan route_plan_staging(const kiln *k, const struct queue_command *command)
{
    const kiln_transfer_options *options = options_of(k);
    size_t size = command->bytes;
    bool pays = size >= SMALLEST_STAGED && driver_can_be_beaten(k, command) &&
                os_usable_cores() >= FEWEST_STAGING_CORES;
    if (options->staging == KILN_OFF || (options->staging != KILN_ON && !pays))
        return (struct staging_plan){0};
    struct staging_plan plan = {options->threads, options->piece_size};
    if (!plan.piece_size)
        plan.piece_size = size < 64 * MIB ? MIB : LARGEST_PIECE;
    if (!plan.threads)
        plan.threads = MIN(os_usable_cores(), MIN(MOST_STAGING_THREADS, howmany(size, 4 * MIB)));
    plan.threads = MIN(plan.threads, howmany(size, plan.piece_size));
    return plan;
}

bool route_wants_kernel(const kiln *k, const struct queue_command *command,
                        const struct geometry *geometry, size_t unit)
{
    kiln_switch choice = options_of(k)->copy_kernel;
    if (choice != KILN_SWITCH_DEFAULT)
        return choice == KILN_ON;
    if (!driver_can_be_beaten(k, command))
        return false;
    bool has_many_rows = geometry->extent[1] * geometry->extent[2] >= FEWEST_KERNEL_ROWS;
    if (unit <= 2)
        return has_many_rows && geometry->extent[0] / unit <= MOST_SMALL_UNITS_IN_ROW;
    return has_many_rows || geometry->bytes >= SMALLEST_KERNEL_COPY;
}

cl_int kiln_transfer_configure(kiln *k, const kiln_transfer_options *options)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    kiln_transfer_options own;
    if (state_read_sized(k, __func__, &own, sizeof own, options,
                         SIZE_THROUGH(kiln_transfer_options, piece_size)))
        return kiln_status(k);
    if ((unsigned)own.copy_kernel > KILN_OFF || (unsigned)own.staging > KILN_OFF)
        return state_fail(k, __func__, CL_INVALID_VALUE,
                          "copy_kernel or staging is no kiln_switch");
    if (own.threads > MOST_STAGING_THREADS || own.piece_size > LARGEST_PIECE)
        return state_fail(k, __func__, CL_INVALID_VALUE,
                          "staging takes at most %d threads and pieces of %zu bytes",
                          MOST_STAGING_THREADS, LARGEST_PIECE);
    struct choices *choices = owned_singleton(k, __func__, &choices_kind, sizeof *choices);
    if (choices)
        choices->options = own;
    return kiln_status(k);
}
