/* Using the team's store from a test. */
#include "team/client.h"

#include <stdlib.h>
#include <unistd.h>

void use_machine(const char *name)
{
    setenv("KILN_CACHE_DIR", text_of("%s/%s", (char *)scratch_keep(getcwd(NULL, 0)), name), 1);
}

struct settings *current_settings(void)
{
    struct settings *settings = scratch_keep(malloc(sizeof *settings));
    struct error error = {0};
    if (settings_resolve(settings, NULL, &error))
        fail_msg("%s", error_text(&error));
    return settings;
}

static struct bytes manifest_of(const int *number)
{
    return (struct bytes){(const char *)number, sizeof *number};
}

const char *sample_name(const char *name_space, int number)
{
    struct digest key = digest_of(manifest_of(&number));
    return text_of("%s:entry:{%s}", name_space, digest_name(&key).text);
}

enum remote_find fetch_in(struct session *session, int number)
{
    struct digest key = digest_of(manifest_of(&number));
    struct buffer file = {0};
    struct entry entry;
    enum remote_find find = remote_fetch(session, &key, &file, &entry);
    buffer_free(&file);
    return find;
}

static void begin(struct session *session, struct store *store)
{
    const struct settings *settings = current_settings();
    struct error error = {0};
    assert_int_equal(store_open(store, settings, STORE_CREATE, &error), CL_SUCCESS);
    session_open(session, settings, store);
    session_check_pause(session);
}

static const char *end(struct session *session, struct store *store, const char *outcome)
{
    outcome = text_of("%s", outcome);
    session_close(session);
    store_close(store);
    return outcome;
}

const char *fetch_sample(int number)
{
    static const char *const words[] = {[REMOTE_FOUND] = "found",
                                        [REMOTE_ABSENT] = "absent",
                                        [REMOTE_FOREIGN] = "foreign",
                                        [REMOTE_INVALID] = "false"};
    struct session session;
    struct store store;
    begin(&session, &store);
    enum remote_find find = fetch_in(&session, number);
    return end(&session, &store, session.error.code ? error_text(&session.error) : words[find]);
}

const char *upload_sample(int number)
{
    struct session session;
    struct store store;
    begin(&session, &store);
    struct entry entry = {.manifest = manifest_of(&number), .binary = bytes_of("code")};
    struct digest key = digest_of(entry.manifest);
    struct buffer file = {0};
    assert_true(entry_encode(&entry, &file));
    bool is_stored = remote_upload(&session, &key, buffer_bytes(&file), &entry);
    buffer_free(&file);
    const char *obstacle = session_write_error(&session), *word = is_stored ? "stored" : "dropped";
    return end(&session, &store, obstacle ? obstacle : word);
}
