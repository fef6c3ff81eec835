/* Appends to the file of build counts that `kiln exec` reports, and adds it up. */
#include "formats/tally.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const words[TALLY_EVENT_COUNT] = {[TALLY_LOADED] = "loaded ",
                                                     [TALLY_ENDED] = "ended ",
                                                     [TALLY_HIT] = "hit ",
                                                     [TALLY_MISS] = "miss ",
                                                     [TALLY_BYPASS] = "bypass "};

#define KEY_WORD "key "
#define LONGEST_LINE 80

/* The process that last reported TALLY_LOADED from here. */
static _Atomic pid_t loaded_in;

static int open_to_append(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

void tally_append(const char *path, enum tally_event event, double spent, double saved)
{
    if (event == TALLY_LOADED)
        loaded_in = getpid();
    int file = open_to_append(path);
    if (file < 0)
        return;
    dprintf(file, "%s%" PRId64 " %" PRId64 "\n", words[event], (int64_t)(spent * 1e6),
            (int64_t)(saved * 1e6));
    close(file);
}

void tally_append_key(const char *path, const char *key)
{
    if (loaded_in != getpid())
        tally_append(path, TALLY_LOADED, 0, 0);
    int file = open_to_append(path);
    if (file < 0)
        return;
    dprintf(file, KEY_WORD "%s\n", key);
    close(file);
}

void tally_read_keys(const char *path, struct buffer *keys)
{
    FILE *file = fopen(path, "re");
    for (char line[LONGEST_LINE]; file && fgets(line, sizeof line, file);) {
        const char *key = line + strlen(KEY_WORD);
        if (bytes_start_with(bytes_of(line), KEY_WORD) && strchr(key, '\n'))
            buffer_format(keys, "%.*s%c", (int)strcspn(key, "\n"), key, '\0');
    }
    if (file)
        fclose(file);
}

void tally_append_all(const char *path, struct tally tally)
{
    for (enum tally_event event = 0; event < TALLY_EVENT_COUNT; event++) {
        for (uint64_t i = 0; i < tally.counts[event]; i++) {
            tally_append(path, event, tally.seconds_spent, tally.seconds_saved);
            tally.seconds_spent = tally.seconds_saved = 0;
        }
    }
}

struct tally tally_read(const char *path)
{
    struct tally tally = {0};
    FILE *file = fopen(path, "re");
    for (char line[LONGEST_LINE]; file && fgets(line, sizeof line, file);) {
        for (enum tally_event event = 0; event < TALLY_EVENT_COUNT; event++) {
            size_t length = strlen(words[event]);
            if (strncmp(line, words[event], length) != 0)
                continue;
            char *rest = line + length;
            tally.counts[event]++;
            tally.seconds_spent += (double)strtoll(rest, &rest, 10) * 1e-6;
            tally.seconds_saved += (double)strtoll(rest, &rest, 10) * 1e-6;
        }
    }
    if (file)
        fclose(file);
    return tally;
}
