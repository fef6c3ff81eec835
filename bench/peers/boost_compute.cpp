/* Boost.Compute's algorithms, on the same OpenCL device. It has no histogram. */
#include "plain.h"
#include "primitive_peer.h"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

namespace compute = boost::compute;

/* One for all cases, since Boost.Compute keeps its programs with the context. */
static compute::command_queue &shared_queue()
{
    static compute::command_queue queue(plain_open().queue);
    return queue;
}

template <class T> struct boost_side {
    const primitive_task &task;
    compute::command_queue &queue = shared_queue();
    compute::vector<T> input, out;
    compute::vector<cl_uint> indexes, values;
    std::ptrdiff_t kept = 0;

    explicit boost_side(const primitive_task &given)
        : task(given), input(static_cast<const T *>(given.input),
                             static_cast<const T *>(given.input) + given.count, queue),
          out(given.count, queue.get_context()),
          indexes(given.indexes, given.indexes + (given.work == WORK_PAIRS ? given.count : 1),
                  queue),
          values(indexes.size(), queue.get_context())
    {
    }

    void reset()
    {
        compute::copy(input.begin(), input.end(), out.begin(), queue);
        compute::copy(indexes.begin(), indexes.end(), values.begin(), queue);
        queue.finish();
    }

    void run()
    {
        if (task.work == WORK_SUM)
            compute::reduce(input.begin(), input.end(), out.begin(), queue);
        else if (task.work == WORK_SCAN)
            compute::inclusive_scan(input.begin(), input.end(), out.begin(), queue);
        else if (task.work == WORK_SELECT)
            kept = compute::copy_if(input.begin(), input.end(), out.begin(),
                                    compute::lambda::_1 > static_cast<T>(task.middle), queue) -
                   out.begin();
        else if (task.work == WORK_SORT)
            compute::sort(out.begin(), out.end(), queue);
        else
            compute::stable_sort_by_key(out.begin(), out.end(), values.begin(), queue);
        queue.finish();
    }

    void read(primitive_result result)
    {
        compute::copy_n(out.begin(), task.work == WORK_SUM ? 1 : task.count,
                        static_cast<T *>(result.out), queue);
        compute::copy(values.begin(), values.end(), result.numbers, queue);
        if (task.work == WORK_SELECT)
            result.numbers[0] = static_cast<cl_uint>(kept);
    }
};

bool primitive_peer_open(const primitive_task *task, primitive_contender *added)
{
    if (task->work <= WORK_PAIRS)
        *added = contender_for_element<boost_side>("boost", *task);
    return task->work <= WORK_PAIRS;
}
