/* What a tuner needs of the cache: a place for its results, keys, and builds that leave no trace.
 */
#include "cache/fields.h"
#include "cache/space.h"
#include "cache/tuning.h"
#include "compile/plan.h"
#include "runtime/program/program.h"

#include <stdio.h>
#include <unistd.h>

enum key_tag {
    KEY_SUBJECT = 1,
    KEY_IDENTITY = 2,
    KEY_SALT = 3
};

kiln *kiln_trial_sibling(kiln *k)
{
    kiln *sibling = kiln_sibling(k);
    if (!sibling)
        return NULL;
    if (settings_allow_writing(&k->settings))
        sibling->settings.cache =
            k->settings.cache == KILN_CACHE_ON ? KILN_CACHE_READONLY : KILN_CACHE_OFF;
    if (kiln_device(sibling) != kiln_device(k))
        kiln_queue_activate(
            sibling, kiln_queue_create(sibling, KILN_QUEUE_OPTIONS(.device = kiln_device(k))));
    if (!kiln_fail(k, __func__, kiln_status(sibling), kiln_error(sibling)))
        return sibling;
    kiln_close(sibling);
    return NULL;
}

cl_int kiln_program_key(kiln *k, const kiln_program_options *options, char key[65])
{
    if (key)
        key[0] = '\0';
    if (state_check(k))
        return kiln_status(k);
    if (!key)
        return state_fail(k, __func__, CL_INVALID_VALUE, "the key is NULL");
    struct error error = {0};
    struct order order = {0};
    struct plan plan = {0};
    if (!order_prepare(&order, program_workshop(k), options, STEP_BUILD, &error)) {
        order.targets[0] = &k->context->targets[k->device->index];
        order.site.target_count = 1;
        if (!plan_make(&plan, &order.site, &order.source.request, &error) && !plan_doubt(&plan))
            memcpy(key, digest_name(&plan.items[0].key).text, DIGEST_NAME_LENGTH + 1);
    }
    plan_free(&plan);
    order_free(&order);
    return state_report(k, __func__, &error);
}

static bool make_key(const kiln *k, const char *subject, struct digest *key)
{
    struct buffer fields = {0};
    fields_add(&fields, KEY_SUBJECT, bytes_of(subject));
    fields_add(&fields, KEY_IDENTITY,
               buffer_bytes(&k->context->targets[k->device->index].identity));
    fields_add(&fields, KEY_SALT, bytes_of(k->settings.salt));
    *key = digest_of(buffer_bytes(&fields));
    bool is_made = !fields.failed;
    buffer_free(&fields);
    return is_made;
}

static cl_int check_texts(kiln *k, const char *operation, const char *subject, const char *text)
{
    if (!state_check(k) && (!subject || !text))
        state_fail(k, operation, CL_INVALID_VALUE, "the %s is NULL", text ? "subject" : "text");
    return state_check(k);
}

bool kiln_tuning_write(kiln *k, const char *subject, const char *text)
{
    if (check_texts(k, __func__, subject, text) || !settings_allow_writing(&k->settings))
        return false;
    struct tuning_record record = {.text = bytes_of(text)};
    struct buffer file = {0};
    struct error error = {0};
    struct store store = {.folder = -1};
    if (!make_key(k, subject, &record.key) || !tuning_encode(&record, &file))
        error_out_of_memory(&error);
    else if (!store_open(&store, &k->settings, STORE_CREATE, &error))
        space_put(&store, AREA_TUNINGS, &record.key, buffer_bytes(&file), &error);
    bool is_stored = !error.code;
    if (!is_stored)
        log_warning(&k->settings.log, "a tuning is not stored: %s", error_text(&error));
    store_close(&store);
    error_clear(&error);
    buffer_free(&file);
    return is_stored;
}

struct search {
    const struct settings *settings;
    struct digest key;
    char *text;
    size_t capacity;
};

/* There is usually no file, and one system call tells that. */
static bool look_in(const struct search *search, struct bytes folder, bool may_touch)
{
    char path[PATH_MAX + sizeof(struct store_path)];
    snprintf(path, sizeof path, "%.*s/%s", BYTES_FORMAT(folder),
             store_path(AREA_TUNINGS, &search->key).text);
    if (!folder.size || access(path, F_OK))
        return false;
    path[folder.size] = '\0';
    struct store store;
    struct error error = {0};
    struct buffer file = {0};
    struct tuning_record record;
    bool is_found = !store_open_other(&store, path, search->settings, &error) &&
                    !store_read(&store, AREA_TUNINGS, &search->key, &file) &&
                    !tuning_decode(buffer_bytes(&file), &search->key, &record) &&
                    record.text.size < search->capacity;
    if (is_found)
        snprintf(search->text, search->capacity, "%.*s", BYTES_FORMAT(record.text));
    if (is_found && may_touch)
        store_touch(&store, AREA_TUNINGS, &search->key);
    store_close(&store);
    error_clear(&error);
    buffer_free(&file);
    return is_found;
}

bool kiln_tuning_read(kiln *k, const char *subject, char *text, size_t capacity)
{
    if (check_texts(k, __func__, subject, text))
        return false;
    const struct settings *settings = &k->settings;
    struct search search = {settings, .text = text, .capacity = capacity};
    if (settings->cache == KILN_CACHE_OFF || settings->cache == KILN_CACHE_REFRESH ||
        !make_key(k, subject, &search.key))
        return false;
    bool is_found =
        look_in(&search, bytes_of(settings->cache_dir), settings_allow_writing(settings));
    struct bytes rest = bytes_of(settings->readonly_dirs);
    for (struct bytes folder; !is_found && bytes_split(&rest, ':', &folder);)
        is_found = look_in(&search, folder, false);
    return is_found;
}
