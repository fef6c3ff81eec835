/* The folder's running totals. */
#include "cache/store/counters.h"

#include "base/file.h"
#include "cache/store/lock.h"

#include <endian.h>
#include <unistd.h>

/* Seconds to wait for the file's lock. A holder needs microseconds, so one that takes this long has
 * been stopped. */
#define LONGEST_WAIT 0.5

/* No real count comes near this, while any 8 bytes of text, read as a number, exceed it. */
#define LARGEST_COUNT (UINT64_C(1) << 56)
#define LARGEST_FILE 4096

/* Returns false, with all counters zero, if the file is not Kiln's. It has no magic number, so only
 * its size and its values tell it from a user's file of the same name. */
static bool read_file(int file, struct counters *counters)
{
    uint64_t values[LARGEST_FILE / sizeof(uint64_t) + 1] = {0};
    ssize_t size = pread(file, values, sizeof values, 0);
    bool is_own = size >= 0 && size <= LARGEST_FILE && (size_t)size % sizeof *values == 0 &&
                  le64toh(values[COUNTER_SPACE]) % STORE_BLOCK == 0;
    for (size_t i = 0; i < COUNTER_MICROSECONDS_SAVED; i++)
        is_own = is_own && le64toh(values[i]) < LARGEST_COUNT;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        counters->values[i] = is_own ? le64toh(values[i]) : 0;
    return is_own;
}

static void write_value(int file, size_t counter, uint64_t value)
{
    value = htole64(value);
    file_write_at(file, (off_t)(counter * sizeof value),
                  (struct bytes){(const char *)&value, sizeof value});
}

/* Returns false if something that is not Kiln's has the name. */
static bool read_from(const struct store *store, struct counters *counters)
{
    *counters = (struct counters){0};
    int file = openat(store->folder, "counters", O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return errno != ELOOP;
    bool is_own = read_file(file, counters);
    close(file);
    return is_own;
}

struct counters counters_read(const struct store *store)
{
    struct counters counters;
    read_from(store, &counters);
    return counters;
}

bool counters_are_foreign(const struct store *store)
{
    return !read_from(store, &(struct counters){0});
}

void counters_add(const struct store *store, const struct counters *amounts)
{
    int file = store_open_file(store, "counters");
    if (file < 0)
        return;
    if (lock_enter_file(file, LONGEST_WAIT) != LOCK_BUSY) {
        struct counters counters;
        bool is_own = read_file(file, &counters);
        for (size_t i = 0; is_own && i < COUNTER_COUNT; i++)
            if (amounts->values[i])
                write_value(file, i, counters.values[i] + amounts->values[i]);
        lock_leave_file(file);
    }
    close(file);
}

void counters_set(const struct store *store, enum counter counter, uint64_t value)
{
    int file = store_open_file(store, "counters");
    if (file < 0)
        return;
    if (read_file(file, &(struct counters){0}))
        write_value(file, counter, value);
    close(file);
}
