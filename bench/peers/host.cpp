/* std::sort, and the loops that a C programmer would write, on one core with -O3. */
#include "primitive_peer.h"

#include <algorithm>
#include <numeric>
#include <vector>

template <class T> struct host_side {
    const primitive_task &task;
    std::vector<T> input, out;
    size_t kept = 0;

    explicit host_side(const primitive_task &given)
        : task(given), input(static_cast<const T *>(given.input),
                             static_cast<const T *>(given.input) + given.count),
          out(given.count)
    {
    }

    void reset()
    {
        out = input;
    }

    /* Without a branch, which would be mispredicted half of the time. */
    void select()
    {
        const T middle = static_cast<T>(task.middle);
        T *next = out.data();
        for (T element : input) {
            *next = element;
            next += element > middle;
        }
        kept = static_cast<size_t>(next - out.data());
    }

    void run()
    {
        if (task.work == WORK_SUM)
            out[0] = std::accumulate(input.begin(), input.end(), T());
        else if (task.work == WORK_SCAN)
            std::partial_sum(input.begin(), input.end(), out.begin());
        else if (task.work == WORK_SELECT)
            select();
        else
            std::sort(out.begin(), out.end());
    }

    void read(primitive_result result)
    {
        std::copy(out.begin(), out.end(), static_cast<T *>(result.out));
        result.numbers[0] = static_cast<cl_uint>(kept);
    }
};

bool primitive_peer_open(const primitive_task *task, primitive_contender *added)
{
    if (task->work <= WORK_SORT)
        *added = contender_for_element<host_side>("host", *task);
    return task->work <= WORK_SORT;
}
