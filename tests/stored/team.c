/* What a team has stored, on its server and in its outboxes, is found under the same names. */
#include "stored/describe.h"
#include "stored/requests.h"
#include "team/server.h"

#include "remote/outbox.h"
#include "remote/remote.h"

#define ENTRY_NAME "sample:entry:{%s}"
#define CHANNEL "sample:entries:eb6dee09283e7386ac37f0a37a66fd3679fcd1559e34ff94afae3fcd74ad5186"

#define OPTIONS_FOR(url)                                                                           \
    KILN_OPTIONS(.remote = (url), .remote_secret = SAMPLE_SECRET,                                  \
                 .remote_namespace = SAMPLE_NAMESPACE, .remote_timeout_ms = 30000)

struct member {
    struct settings settings;
    struct store store;
    struct session session;
    struct digest key;
};

static void join(struct member *member, const char *url, const char *key)
{
    struct error error = {0};
    assert_int_equal(settings_resolve(&member->settings, OPTIONS_FOR(url), &error), CL_SUCCESS);
    assert_int_equal(store_open(&member->store, &member->settings, STORE_AS_FOUND, &error), 0);
    assert_int_equal(session_open(&member->session, &member->settings, &member->store), 0);
    assert_true(digest_parse(bytes_of(key), &member->key));
}

static void leave(struct member *member)
{
    session_close(&member->session);
    store_close(&member->store);
}

static void assert_stored(struct server *server, const char *name, struct bytes envelope)
{
    redisReply *stored = server_ask(server, "GET %s", name);
    assert_true(bytes_equal((struct bytes){stored->str, stored->len}, envelope));
}

/* One whose key has grown is a miss, and the new entry is stored beside it. */
static void stored_envelope_is_a_remote_hit(void **state)
{
    (void)state;
    struct server *server = SERVER(NULL);
    assert_true(count_files(SAMPLES "/*") > 0);
    for (char **release = find_files(SAMPLES "/*"); *release; release++) {
        struct bytes envelope = bytes_in(text_of("%s/scale.envelope", *release));
        const char *name = text_of(ENTRY_NAME, source_key_of(*release));
        server_ask(server, "FLUSHALL");
        server_ask(server, "SET %s %b", name, envelope.data, envelope.size);
        remove_tree("cache");
        kiln *k = kiln_open(OPTIONS_FOR(server->url));
        cl_program program = kiln_program_create(k, source_request());
        assert_non_null(program);
        assert_int_equal(kiln_program_describe(k, program)->outcome,
                         has_todays_keys(*release) ? KILN_HIT : KILN_MISS);
        fixed_close(k);
        assert_int_equal(kiln_cache_wait(OPTIONS_FOR(server->url)), CL_SUCCESS);
        assert_stored(server, name, envelope);
        assert_int_equal(server_ask(server, "EXISTS %s", text_of(ENTRY_NAME, SOURCE_KEY))->integer,
                         1);
    }
}

static void check_names(struct server *server, const char *release)
{
    const char *key = source_key_of(release);
    struct member member;
    struct entry entry;
    copy_samples(release);
    join(&member, server->url, key);
    struct bytes file = bytes_in(text_of("cache/entries/%s.entry", key));
    assert_null(entry_decode(file, &member.key, &entry));
    assert_true(remote_upload(&member.session, &member.key, file, &entry));
    assert_stored(server, text_of(ENTRY_NAME, key), bytes_in("scale.envelope"));

    server_ask(server, "SET sample:lease:{%s} another", key);
    assert_int_equal(remote_lease_take(&member.session, &member.key), LEASE_THEIRS);

    void *reply = NULL;
    server_ask(server, "PSUBSCRIBE *");
    assert_true(remote_upload(&member.session, &member.key, file, &entry));
    assert_int_equal(redisGetReply(server->control, &reply), REDIS_OK);
    assert_string_equal(((redisReply *)reply)->element[2]->str, CHANNEL);
    assert_string_equal(((redisReply *)reply)->element[3]->str, key);
    freeReplyObject(reply);
    server_ask(server, "PUNSUBSCRIBE *");
    leave(&member);
}

static void upload_lease_and_channel_keep_their_names(void **state)
{
    (void)state;
    struct server *server = SERVER(NULL);
    assert_true(count_files(SAMPLES "/*") > 0);
    for (char **release = find_files(SAMPLES "/*"); *release; release++)
        check_names(server, *release);
}

static void parcel_and_receipt_are_found(void **state)
{
    (void)state;
    const struct digest turn = digest_of(bytes_of("turn"));
    assert_true(count_files(SAMPLES "/*") > 0);
    for (char **release = find_files(SAMPLES "/*"); *release; release++) {
        struct member member;
        upload_list uploads = {0};
        copy_samples(*release);
        const char *path = find_files("cache/outbox/*")[0];
        write_bytes(path, bytes_in(path).data, bytes_in(path).size + 1); /* as if it had grown */
        join(&member, SAMPLE_SERVER, source_key_of(*release));
        outbox_list(&member.session, &uploads);
        assert_int_equal(uploads.count, 1);
        const struct upload *upload = uploads.items;
        assert_string_equal(digest_name(&upload->key).text, source_key_of(*release));
        assert_true(digest_equal(&upload->lock_key, &turn));
        assert_int_equal(upload->replaces, 1);
        assert_true(outbox_has_receipt(&member.session, &member.key));
        ARRAY_FREE(&uploads);
        leave(&member);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(stored_envelope_is_a_remote_hit, fixed_enter, server_leave),
        cmocka_unit_test_setup_teardown(upload_lease_and_channel_keep_their_names, fixed_enter,
                                        server_leave),
        FIXED_TEST(parcel_and_receipt_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
