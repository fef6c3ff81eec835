/* CUB's device-wide algorithms, on CUDA's first device. Their temporary memory is allocated
 * beforehand, counts are int, and a sort may end in either of its two buffers. */
#include "cuda_memory.h"
#include "primitive_peer.h"

#include <cub/cub.cuh>

template <class T> struct is_above {
    T middle;

    __device__ bool operator()(T element) const
    {
        return element > middle;
    }
};

template <class T> struct cub_side {
    const primitive_task &task;
    const size_t values_size = sizeof(cl_uint) * (task.work == WORK_PAIRS ? task.count : 1);
    T *input = static_cast<T *>(cuda_copy(task.input, task.size));
    void *indexes = cuda_copy(task.indexes, values_size);
    cub::DoubleBuffer<T> out{zeros<T>(task.size), zeros<T>(task.size)};
    cub::DoubleBuffer<cl_uint> numbers{zeros<cl_uint>(values_size), zeros<cl_uint>(values_size)};
    void *temporary = nullptr;
    size_t temporary_size = 0;

    template <class U> static U *zeros(size_t size)
    {
        return static_cast<U *>(cuda_zeros(size));
    }

    explicit cub_side(const primitive_task &given) : task(given)
    {
        CHECK_CUDA(enqueue());
        temporary = cuda_zeros(temporary_size);
    }

    ~cub_side()
    {
        for (void *memory :
             std::initializer_list<void *>{input, indexes, out.Current(), out.Alternate(),
                                           numbers.Current(), numbers.Alternate(), temporary})
            cudaFree(memory);
    }

    /* Without temporary memory, this only sets its size. */
    cudaError_t enqueue()
    {
        const int count = static_cast<int>(task.count);
        if (task.work == WORK_SORT)
            return cub::DeviceRadixSort::SortKeys(temporary, temporary_size, out, count);
        if (task.work == WORK_PAIRS)
            return cub::DeviceRadixSort::SortPairs(temporary, temporary_size, out, numbers, count);
        if constexpr (sizeof(T) == 4) {
            const T middle = static_cast<T>(task.middle);
            if (task.work == WORK_SUM)
                return cub::DeviceReduce::Sum(temporary, temporary_size, input, out.Current(),
                                              count);
            if (task.work == WORK_SCAN)
                return cub::DeviceScan::InclusiveSum(temporary, temporary_size, input,
                                                     out.Current(), count);
            if (task.work == WORK_SELECT)
                return cub::DeviceSelect::If(temporary, temporary_size, input, out.Current(),
                                             numbers.Current(), count, is_above<T>{middle});
            return cub::DeviceHistogram::HistogramEven(temporary, temporary_size, input,
                                                       reinterpret_cast<cl_uint *>(out.Current()),
                                                       HISTOGRAM_BINS + 1, T(0), 2 * middle, count);
        }
        return cudaErrorNotSupported;
    }

    void reset()
    {
        CHECK_CUDA(cudaMemcpy(out.Current(), input, task.size, cudaMemcpyDeviceToDevice));
        CHECK_CUDA(cudaMemcpy(numbers.Current(), indexes, values_size, cudaMemcpyDeviceToDevice));
        CHECK_CUDA(cudaDeviceSynchronize());
    }

    void run()
    {
        CHECK_CUDA(enqueue());
        CHECK_CUDA(cudaStreamSynchronize(nullptr));
    }

    void read(primitive_result result)
    {
        bool is_short = task.work == WORK_SUM || task.work == WORK_HISTOGRAM;
        CHECK_CUDA(cudaMemcpy(result.out, out.Current(), is_short ? 4 * HISTOGRAM_BINS : task.size,
                              cudaMemcpyDeviceToHost));
        CHECK_CUDA(
            cudaMemcpy(result.numbers, numbers.Current(), values_size, cudaMemcpyDeviceToHost));
    }
};

bool primitive_peer_open(const primitive_task *task, primitive_contender *added)
{
    if (task->work != WORK_MAP)
        *added = contender_for_element<cub_side>("cub", *task);
    return task->work != WORK_MAP;
}
