/* One start-up sample of Boost.Compute, with its offline cache. */
#include "plain.h"
#include "workload.h"

#include <boost/compute/core.hpp>

namespace compute = boost::compute;

static compute::buffer upload(compute::command_queue &queue, const float *data)
{
    compute::buffer buffer(queue.get_context(), WORKLOAD_ITEMS * sizeof *data);
    queue.enqueue_write_buffer(buffer, 0, buffer.size(), data);
    return buffer;
}

static void sample(const char *path)
{
    static workload work;
    workload_prepare(&work);
    compute::device device(plain_device());
    compute::context context(device);
    compute::command_queue queue(context, device);
    compute::buffer input = upload(queue, work.input);
    compute::buffer output = upload(queue, work.output);

    double start = now();
    compute::program program = compute::program::build_with_source_file(path, context);
    compute::kernel kernel(program, WORKLOAD_KERNEL);
    kernel.set_args(input, output);
    queue.enqueue_1d_range_kernel(kernel, 0, WORKLOAD_ITEMS, 0);
    queue.enqueue_read_buffer(output, 0, sizeof work.output, work.output);
    workload_conclude(&work, start);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        fail("usage: start-boost FILE");
    try {
        sample(argv[1]);
    } catch (const std::exception &error) {
        fail("%s", error.what());
    }
    return 0;
}
