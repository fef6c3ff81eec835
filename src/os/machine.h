/* Facts about the machine, and its source of random bytes. */
#ifndef OS_MACHINE_H
#define OS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

struct os_text {
    char text[64];
};

/* The processor's model, where the system tells that, and the instruction sets that can be used. A
 * virtual machine may hide some of a model's instructions, so its name is not enough. The text is
 * part of cache keys. */
struct os_text os_describe_processor(void);

/* A text that differs between machines, and after each restart. Empty if it cannot be read. */
struct os_text os_boot_id(void);

/* How many cores the calling thread may run on. */
size_t os_usable_cores(void);

/* The machine's memory in bytes, or the limit of the process's container if that is lower. */
size_t os_memory_size(void);

/* Whether the process's limits allow it so many more bytes now. No memory is touched. */
bool os_can_allocate(size_t size);

/* Asks for large pages under memory that is about to be filled, which then takes far fewer faults.
 * `memory` may be NULL. */
void os_prefer_large_pages(void *memory, size_t size);

/* Fills up to 256 bytes. Returns 0 or an errno value. */
int os_random(void *bytes, size_t size);

#endif
