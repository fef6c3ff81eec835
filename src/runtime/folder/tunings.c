/* Storing a tuner's results in the cache folder, and finding them again. */
#include "cache/format/fields.h"
#include "cache/format/tuning.h"
#include "cache/store/space.h"
#include "runtime/context.h"
#include "runtime/folder/folder.h"
#include "runtime/program/key_table.h"

#include <stdio.h>
#include <unistd.h>

enum key_tag {
    KEY_SUBJECT = 1,
    KEY_IDENTITY = 2,
    KEY_SALT = 3
};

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

struct tuning_search {
    const struct settings *settings;
    struct digest key;
    char *text;
    size_t capacity;
};

/* There is usually no such file, so one system call checks for it before the folder is opened. */
static bool look_in(const struct tuning_search *search, struct bytes folder,
                    enum folder_intent intent)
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
    if (is_found && intent == FOLDER_CHANGE)
        store_touch(&store, AREA_TUNINGS, &search->key);
    store_close(&store);
    error_clear(&error);
    buffer_free(&file);
    return is_found;
}

static bool look_in_all_folders(const kiln *k, const char *subject, char *text, size_t capacity)
{
    const struct settings *settings = &k->settings;
    struct tuning_search search = {settings, .text = text, .capacity = capacity};
    if (settings->cache == KILN_CACHE_OFF || settings->cache == KILN_CACHE_REFRESH ||
        !make_key(k, subject, &search.key))
        return false;
    bool is_found = look_in(&search, bytes_of(settings->cache_dir),
                            settings_allow_writing(settings) ? FOLDER_CHANGE : FOLDER_READ);
    struct bytes rest = bytes_of(settings->readonly_dirs);
    for (struct bytes folder; !is_found && bytes_split(&rest, ':', &folder);)
        is_found = look_in(&search, folder, FOLDER_READ);
    return is_found;
}

bool kiln_tuning_read(kiln *k, const char *subject, char *text, size_t capacity)
{
    if (check_texts(k, __func__, subject, text))
        return false;
    if (look_in_all_folders(k, subject, text, capacity))
        return true;
    struct buffer with_fingerprints = {0};
    buffer_add_text(&with_fingerprints, subject);
    bool is_found = key_table_replace_keys(&k->context->keys, &with_fingerprints) &&
                    look_in_all_folders(k, buffer_text(&with_fingerprints), text, capacity);
    buffer_free(&with_fingerprints);
    return is_found;
}
