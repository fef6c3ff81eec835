/* Taking up a build that another process recorded. */
#include "finisher/recorded.h"

#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "compile/native/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void recorded_adopt_salt(struct bytes manifest, struct settings *settings)
{
    snprintf(settings->salt, sizeof settings->salt, "%.*s",
             BYTES_FORMAT(fields_find(manifest, MANIFEST_SALT)));
}

void recorded_enter_folder(const struct recipe *recipe, const char *fallback)
{
    char *folder = bytes_copy(recipe->working_folder);
    int ignored = folder && chdir(folder) == 0 ? 0 : chdir(fallback);
    (void)ignored;
    free(folder);
}

bool recorded_find_device(struct bytes manifest, device_score_function *rate, struct target *best)
{
    device_ids devices = {0};
    loader_list_devices(&devices);
    int best_score = 0;
    for (size_t i = 0; i < devices.count; i++) {
        struct target target;
        struct error ignored = {0};
        int score = 0;
        if (!target_describe(&target, &loader_dispatch, devices.items[i], &ignored))
            score = rate(&target, manifest);
        target_free(score > best_score ? best : &target);
        if (score > best_score) {
            *best = target;
            best_score = score;
        }
        error_clear(&ignored);
    }
    ARRAY_FREE(&devices);
    return best_score > 0;
}
