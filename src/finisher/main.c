/* kiln-finisher: does the slow part of storing a build. The library starts it; users need not. */
#include "finisher/finisher.h"

#include "finisher/task.h"
#include "finisher/worker.h"
#include "os/process.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int usage(void)
{
    fputs("usage: kiln-finisher --private|--group FOLDER [KEY [warm]]\n"
          "Kiln starts this program itself. To finish pending builds, run: kiln cache wait\n",
          stderr);
    return 2;
}

/* The uploader's settings come on standard input, from a library of the same build. */
static int run_uploader(void)
{
    static struct settings settings;
    struct stat input;
    if (fstat(STDIN_FILENO, &input) || input.st_size != sizeof settings ||
        read(STDIN_FILENO, &settings, sizeof settings) != (ssize_t)sizeof settings)
        return usage();
    settings.log = (struct log){.level = KILN_LOG_OFF};
    snprintf(settings.finisher, sizeof settings.finisher, "%s", os_own_program());
    struct store store;
    struct error error = {0};
    int status = store_open(&store, &settings, STORE_AS_FOUND, &error) ||
                 uploader_in_background(&store, &settings);
    store_close(&store);
    error_clear(&error);
    return status;
}

int main(int count, char **words)
{
    if (count == 4 && strcmp(words[1], "--step") == 0)
        worker_serve(words[2], words[3]);

    if (count == 4 && strcmp(words[3], "courier") == 0)
        return run_uploader();

    struct digest key;
    if (count < 3 || count > 5 || (count > 3 && !digest_parse(bytes_of(words[3]), &key)) ||
        (count == 5 && strcmp(words[4], "warm") != 0))
        return usage();
    /* A variable that is wrong was overruled by the program's options, and keeps its default. */
    struct error error = {0};
    struct settings settings;
    settings_resolve(&settings, NULL, &error);
    error_clear(&error);
    settings.group = strcmp(words[1], "--group") == 0;
    if (!settings.group && strcmp(words[1], "--private") != 0)
        return usage();
    snprintf(settings.cache_dir, sizeof settings.cache_dir, "%s", words[2]);

    struct store store;
    int status = 0;
    if (store_open(&store, &settings, STORE_AS_FOUND, &error)) {
        fprintf(stderr, "kiln-finisher: %s\n", error_text(&error));
        status = 1;
    } else if (count == 5) {
        _exit((int)warm_run(&store, settings, &key));
    } else if (count == 4) {
        struct growth growth = {0};
        task_begin_all(&store);
        status = task_run(&store, &key, settings.lock_wait, &growth);
        task_end_all();
        growth_free(&growth);
    } else {
        status = drain_in_background(&store);
    }
    store_close(&store);
    error_clear(&error);
    return status;
}
