/* Makes a contender of time-primitives from a C++ class template over the element's type. */
#ifndef BENCH_PRIMITIVE_PEER_H
#define BENCH_PRIMITIVE_PEER_H

#include "primitive_task.h"

template <class Side> primitive_contender contender_of(const char *name, const primitive_task &task)
{
    return {name,
            new Side(task),
            [](void *side) { static_cast<Side *>(side)->reset(); },
            [](void *side) { static_cast<Side *>(side)->run(); },
            [](void *side, primitive_result result) { static_cast<Side *>(side)->read(result); },
            [](void *side) { delete static_cast<Side *>(side); }};
}

template <template <class> class Side>
primitive_contender contender_for_element(const char *name, const primitive_task &task)
{
    return task.element == ELEMENT_UINT    ? contender_of<Side<cl_uint>>(name, task)
           : task.element == ELEMENT_FLOAT ? contender_of<Side<cl_float>>(name, task)
                                           : contender_of<Side<cl_ulong>>(name, task);
}

#endif
