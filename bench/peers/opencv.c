/* OpenCV's filters, in a process that takes its turns with Kiln. opencv_filter.py has the
 * protocol. */
#include "python_peer.h"

size_t filter_peer_open(const image_task *task, contender *added)
{
    start_python("opencv_filter.py", task->size);
    dprintf(channel, "%zu %zu %zu\n", task->side, task->channels, task->taps);
    send_bytes(task->weights, task->taps * task->taps * sizeof(float));
    send_bytes(task->pixels, task->size);
    const char *own_call = task->sigma > 0 ? "opencv.GaussianBlur" : "opencv.blur";
    added[0] = (contender){
        .name = task->line ? own_call : "opencv.filter2D", .run = run, .read = read_result};
    added[1] = (contender){.name = "opencv.sepFilter2D", .run = run, .read = read_result};
    /* A large box takes sepFilter2D far longer than it takes blur. */
    return task->line && (task->sigma > 0 || task->taps <= 15) ? 2 : 1;
}
