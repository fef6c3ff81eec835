/* Keeping a driver's own cache from answering with stale code. */
#include "compile/native/driver_cache.h"

#include "os/machine.h"

#include <string.h>

#define MARK_DIGITS 16

/* Follows a mark that is all the options, so that the driver still behaves as it does for none. */
#define IN_PLACE_OF_NULL "_ -cl-kernel-arg-info"

void driver_cache_mark_options(const struct plan *plan, struct bytes stamps, bool is_unpredictable,
                               struct buffer *options)
{
    const struct driver *driver = backend_driver(plan->backend);
    const struct target *target = plan->backend->targets[0];
    if (driver->has_no_cache || plan->request->is_binary ||
        (plan->request->step == STEP_LINK && !driver->links_take_definitions))
        return;
    struct buffer overlooked = {0};
    buffer_add(&overlooked, buffer_bytes(&target->compiler));
    buffer_add(&overlooked, buffer_bytes(&plan->variables));
    is_unpredictable |= plan->driver_bypass_reason.size || plan->scan.assembly_may_read_files;
    /* With the stamps, code that was compiled while a header changed is never asked for again. */
    if (!driver->cache_sees_headers) {
        buffer_add(&overlooked, buffer_bytes(&plan->scan.includes));
        buffer_add(&overlooked, buffer_bytes(&plan->scan.stamps));
        buffer_add(&overlooked, stamps);
        is_unpredictable |= !scan_is_sure(&plan->scan);
    }
    struct digest mark = digest_of(buffer_bytes(&overlooked));
    if (is_unpredictable || overlooked.failed)
        options->failed |= os_random(&mark, sizeof mark) != 0;
    buffer_free(&overlooked);

    /* First, so that no option that lacks its value can take it for that. */
    struct bytes own = plan->request->options;
    buffer_format(options, DRIVER_CACHE_MARK "%.*s", MARK_DIGITS, digest_name(&mark).text);
    if (bytes_are(own, " ")) /* stands for "", which is what unmarking must give back */
        buffer_add_text(options, " ");
    else if (own.size)
        buffer_format(options, " %.*s", BYTES_FORMAT(own));
    else if (driver->null_options_give_argument_info)
        buffer_add_text(options, IN_PLACE_OF_NULL);
}

void driver_cache_unmark_options(struct bytes marked, struct buffer *options)
{
    const size_t size = strlen(DRIVER_CACHE_MARK);
    const char *mark =
        marked.size ? memmem(marked.data, marked.size, DRIVER_CACHE_MARK, size) : NULL;
    struct bytes rest = mark ? bytes_between(mark, marked.data + marked.size) : marked;
    if (mark && rest.size >= size + MARK_DIGITS) {
        rest = bytes_after(rest, size + MARK_DIGITS);
        if (bytes_start_with(rest, IN_PLACE_OF_NULL))
            rest = bytes_after(rest, strlen(IN_PLACE_OF_NULL));
        rest = bytes_after(rest, bytes_start_with(rest, " "));
    }
    buffer_add(options, bytes_between(marked.data, mark ? mark : marked.data));
    buffer_add(options, rest);
}
