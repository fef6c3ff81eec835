/* Events in folders, from Linux's inotify. */
#include "os/folder_events.h"

#include "os/descriptor.h"

#include <sys/inotify.h>
#include <unistd.h>

int os_folder_events_open(void)
{
    return descriptor_lift(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
}

int os_folder_events_watch(int queue, const char *folder)
{
    return inotify_add_watch(queue, folder,
                             IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_ONLYDIR);
}

bool os_folder_events_find(int queue, os_folder_event_test *test, void *data)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(queue, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            if (test(data, event->wd, event->len ? event->name : NULL))
                return true;
            at += sizeof *event + event->len;
        }
    }
    return false;
}
