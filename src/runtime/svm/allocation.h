/* Allocations of shared virtual memory, found from any pointer into them by any kiln. */
#ifndef RUNTIME_SVM_ALLOCATION_H
#define RUNTIME_SVM_ALLOCATION_H

#include "runtime/state.h"

/* Fails unless the device has all of these CL_DEVICE_SVM_ capabilities. */
cl_int allocation_require(kiln *k, const char *operation, const kiln_device_info *device,
                          cl_device_svm_capabilities wanted);

struct allocation_position {
    bool is_known; /* in one of Kiln's allocations, or just past its end */
    size_t offset;
    size_t size;             /* of the allocation */
    cl_map_flags mapped_for; /* by the mappings that hold the pointer; zero for fine grain */
};

/* Finds the allocation that a pointer is in, and makes freeing it wait for `queue`. Fails if it
 * belongs to another context. */
cl_int allocation_use(kiln *k, const char *operation, const void *pointer, cl_command_queue queue,
                      struct allocation_position *position);

/* Records a mapping, which freeing the allocation will unmap. Returns false if memory ran out. */
bool allocation_add_mapping(void *pointer, size_t size, cl_map_flags access);

/* Returns false unless a kiln on this context has mapped that very pointer. */
bool allocation_remove_mapping(const kiln *k, const void *pointer);

/* Waits for the queues that have used the allocation, then unmaps and waits. Never fails. */
void allocation_unmap_now(void *pointer);

#endif
