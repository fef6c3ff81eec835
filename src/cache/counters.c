/* The folder's running totals. */
#include "cache/counters.h"

#include "base/file.h"
#include "cache/lock.h"

#include <endian.h>
#include <unistd.h>

/* A holder needs microseconds, so one that takes this long has been stopped. */
#define LONGEST_WAIT 0.5

static struct counters read_file(int file)
{
    struct counters counters = {0};
    if (pread(file, &counters, sizeof counters, 0) > 0)
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            counters.values[i] = le64toh(counters.values[i]);
    return counters;
}

static void write_value(int file, size_t counter, uint64_t value)
{
    value = htole64(value);
    file_write_at(file, (off_t)(counter * sizeof value),
                  (struct bytes){(const char *)&value, sizeof value});
}

struct counters counters_read(const struct store *store)
{
    int file = openat(store->folder, "counters", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (struct counters){0};
    struct counters counters = read_file(file);
    close(file);
    return counters;
}

void counters_add(const struct store *store, const struct counters *amounts)
{
    int file = store_open_file(store, "counters");
    if (file < 0)
        return;
    if (lock_enter_file(file, LONGEST_WAIT) != LOCK_BUSY) {
        struct counters counters = read_file(file);
        for (size_t i = 0; i < COUNTER_COUNT; i++)
            if (amounts->values[i])
                write_value(file, i, counters.values[i] + amounts->values[i]);
        lock_leave_file(file);
    }
    close(file);
}

void counters_set(const struct store *store, enum counter counter, uint64_t value)
{
    int file = store_open_file(store, "counters");
    if (file >= 0) {
        write_value(file, counter, value);
        close(file);
    }
}
