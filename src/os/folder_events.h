/* Learning which names in some folders were created, removed or renamed. Changes that another
 * machine makes on a network file system are not reported. */
#ifndef OS_FOLDER_EVENTS_H
#define OS_FOLDER_EVENTS_H

#include <stdbool.h>

/* Returns the descriptor of an empty queue of events, for close(), or -1. */
int os_folder_events_open(void);

/* Returns the number by which events will name the folder, or -1 if it cannot be watched. */
int os_folder_events_watch(int queue, const char *folder);

/* `name` is NULL if the event is about the folder itself, or says that events were lost. */
typedef bool os_folder_event_test(void *data, int folder, const char *name);

/* Reads the events so far, without waiting. Stops and returns true at one that passes `test`. */
bool os_folder_events_find(int queue, os_folder_event_test *test, void *data);

#endif
