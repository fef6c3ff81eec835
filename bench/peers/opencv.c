/* OpenCV's filters, in a process that takes its turns with Kiln. opencv_filter.py has the
 * protocol. */
#include "python_peer.h"

size_t filter_peer_open(const image_task *task, contender *added)
{
    start_python("opencv_filter.py", task->size);
    size_t rows = task->line ? 1 : task->taps;
    dprintf(channel, "%zu %d %zu %zu\n", task->side, task->is_rgba, rows, task->taps);
    send_bytes(task->line ? task->line : task->weights, rows * task->taps * sizeof(float));
    send_bytes(task->pixels, task->size);
    *added = (contender){.name = "opencv", .run = run, .read = read_result};
    return 1;
}
