/* Tells the user what happens to a file, once however many pages it has. */
#include "base/buffer.h"
#include "cli/filter/parts.h"
#include "cli/memory.h"

#include <string.h>

void task_note(struct filter_task *task, const char *format, ...)
{
    struct buffer note = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&note, format, arguments);
    va_end(arguments);
    if (!task->notes || !strstr(task->notes, buffer_text(&note))) {
        report("%s", buffer_text(&note));
        append_text(&task->notes, "%s\n", buffer_text(&note));
    }
    buffer_free(&note);
}
