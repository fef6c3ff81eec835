/* Subscriptions to the team's announcements, through the C API. */
#include "scenario/scenario.h"
#include "team/server.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_MS 60000

struct heard {
    size_t count, gaps;
    const char *first_key, *last_key, *first_channel, *last_channel;
};

static void note(const kiln_announcement *announcement, void *user_data)
{
    struct heard *heard = user_data;
    heard->last_key = text_of("%s", announcement->key);
    heard->last_channel = text_of("%s", announcement->channel);
    heard->gaps += announcement->follows_gap;
    if (heard->count++ == 0) {
        heard->first_key = heard->last_key;
        heard->first_channel = heard->last_channel;
    }
}

static const char *digits(int number)
{
    return text_of("%064x", number);
}

static void announce(struct server *server, int device, int key)
{
    server_ask(server, "PUBLISH kiln:entries:%s %s", digits(device), digits(key));
}

static kiln_team *subscribe(const kiln_options *options)
{
    kiln_team *team = kiln_team_subscribe(options);
    if (!team)
        fail_msg("%s", kiln_error(NULL));
    return team;
}

static struct heard drain(kiln_team *team, uint32_t timeout_ms)
{
    struct heard heard = {0};
    assert_int_equal(kiln_team_drain(team, timeout_ms, note, &heard), CL_SUCCESS);
    return heard;
}

static bool was_announced(kiln_team *team, const char *key, uint32_t timeout_ms)
{
    bool is_announced;
    assert_int_equal(kiln_team_wait(team, key, timeout_ms, &is_announced), CL_SUCCESS);
    return is_announced;
}

static void assert_fails(cl_int status, cl_int code, const char *part)
{
    assert_int_equal(status, code);
    assert_contains(kiln_error(NULL), part);
}

static void drain_gives_all_pending_with_their_channels(void **state)
{
    (void)state;
    struct server *server = start_team();
    kiln_team *team = subscribe(NULL);
    assert_int_equal(drain(team, 0).count, 0);
    announce(server, 1, 10);
    server_ask(server, "PUBLISH kiln:entries:%s no-key", digits(1));
    server_ask(server, "PUBLISH kiln:entries:no-device %s", digits(11));
    server_ask(server, "PUBLISH other:entries:%s %s", digits(1), digits(12));
    announce(server, 2, 13);
    assert_true(was_announced(team, digits(13), PATIENCE_MS));
    assert_false(was_announced(team, digits(12), 20));

    struct heard heard = drain(team, 0);
    assert_int_equal(heard.count, 2);
    assert_int_equal(heard.gaps, 0);
    assert_string_equal(heard.first_channel, text_of("kiln:entries:%s", digits(1)));
    assert_string_equal(heard.first_key, digits(10));
    assert_string_equal(heard.last_channel, text_of("kiln:entries:%s", digits(2)));
    assert_string_equal(heard.last_key, digits(13));
    assert_int_equal(drain(team, 20).count, 0);
    assert_true(was_announced(team, digits(10), 0));
    kiln_team_close(team);
}

static void a_wait_keeps_only_the_newest_and_says_so(void **state)
{
    (void)state;
    struct server *server = start_team();
    kiln_team *team = subscribe(NULL);
    server_ask(server, "EVAL %s 0 kiln:entries:%s",
               "for i = 1, 5000 do redis.call('PUBLISH', ARGV[1], string.format('%064x', i)) end",
               digits(1));
    assert_true(was_announced(team, digits(5000), PATIENCE_MS));
    struct heard heard = drain(team, 0);
    assert_int_equal(heard.count, 4096);
    assert_int_equal(heard.gaps, 1);
    assert_string_equal(heard.first_key, digits(5000 - 4095));
    kiln_team_close(team);
}

static void a_subscription_outlasts_a_restart(void **state)
{
    (void)state;
    struct server *server = start_team();
    kiln_team *team = subscribe(NULL);
    struct heard heard = {0};
    bool is_announced;
    server_stop(server);
    assert_fails(kiln_team_drain(team, 20, note, &heard), KILN_CACHE_ERROR, "cannot be reached");
    assert_fails(kiln_team_wait(team, digits(1), 0, &is_announced), KILN_CACHE_ERROR,
                 "cannot be reached");
    server_restart(server);
    for (int tries = 0; tries < 1000 && kiln_team_drain(team, 20, note, &heard); tries++)
        continue;
    announce(server, 1, 2);
    heard = drain(team, PATIENCE_MS);
    assert_string_equal(heard.last_key, digits(2));
    assert_int_equal(heard.gaps, 1);
    kiln_team_close(team);
}

static void a_server_that_falls_silent_is_noticed(void **state)
{
    (void)state;
    struct server *server = start_team();
    kiln_team *team = NULL;
    for (int tries = 0; tries < 100 && !team; tries++)
        team = kiln_team_subscribe(KILN_OPTIONS(.remote_timeout_ms = 20));
    assert_non_null(team);
    kill(server->id, SIGSTOP);
    assert_fails(kiln_team_drain(team, 300, note, &(struct heard){0}), KILN_CACHE_ERROR,
                 "does not answer in time");
    kiln_team_close(team);
}

/* Returns the key of k.cl's entry. */
static const char *build(const char *folder, kiln_outcome outcome)
{
    kiln *k = kiln_open(KILN_OPTIONS(.cache_dir = folder));
    const kiln_program_info *info = kiln_program_describe(k, kiln_program_file(k, "k.cl", NULL));
    assert_string_equal(kiln_error(k), "");
    assert_int_equal(info->outcome, outcome);
    assert_int_equal(info->key_count, 1);
    const char *key = text_of("%s", info->keys[0]);
    kiln_close(k);
    assert_int_equal(kiln_cache_wait(KILN_OPTIONS(.cache_dir = folder)), CL_SUCCESS);
    return key;
}

static void check_refused_pulls(struct server *server, const char *key)
{
    kiln_team *team = subscribe(KILN_OPTIONS(.cache_dir = "refused", .remote_secret = "another"));
    assert_fails(kiln_team_pull(team, key), KILN_CACHE_ERROR, "another secret");
    assert_false(was_announced(team, key, 0));
    kiln_team_close(team);
    team = subscribe(KILN_OPTIONS(.cache_dir = "refused", .cache = KILN_CACHE_READONLY));
    assert_fails(kiln_team_pull(team, key), KILN_CACHE_ERROR, "forbids");
    kiln_team_close(team);
    team = subscribe(KILN_OPTIONS(.cache_dir = "refused"));
    assert_fails(kiln_team_pull(team, digits(1)), KILN_CACHE_ERROR, "no such entry");
    server_ask(server, "RENAME kiln:entry:{%s} kiln:entry:{%s}", key, digits(1));
    assert_fails(kiln_team_pull(team, digits(1)), KILN_CACHE_ERROR, "not authentic");
    kiln_team_close(team);
    assert_int_equal(count_files("refused/entries/*"), 0);
}

static void an_upload_is_heard_and_only_an_authentic_one_is_pulled(void **state)
{
    (void)state;
    struct server *server = start_team();
    kiln_team *early = subscribe(NULL);
    write_kernel();
    const char *key = build("maker", KILN_MISS);
    struct heard heard = drain(early, PATIENCE_MS);
    assert_string_equal(heard.last_key, key);
    cl_device_id device = kiln_device_select(NULL);
    assert_true(kiln_team_channel_is_for(heard.last_channel, device));
    assert_false(kiln_team_channel_is_for(text_of("kiln:entries:%s", digits(1)), device));
    kiln_team_close(early);

    kiln_team *late = subscribe(NULL);
    assert_true(was_announced(late, key, 0));
    assert_int_equal(kiln_team_pull(late, key), CL_SUCCESS);
    kiln_team_close(late);
    assert_contains(only_entry(), key);
    assert_int_equal(count_files("cache/receipts/*"), 1);
    check_refused_pulls(server, key);

    assert_string_equal(build("cache", KILN_HIT), key);
    assert_int_equal(server_ask(server, "EXISTS kiln:entry:{%s}", key)->integer, 0);
}

static void a_program_that_no_entry_stands_for_has_no_key(void **state)
{
    (void)state;
    kiln *k = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    cl_program program = kiln_program(k, "#define VALUE __TIME__[0]\n" KERNEL, NULL);
    const kiln_program_info *info = kiln_program_describe(k, program);
    assert_string_equal(kiln_error(k), "");
    assert_int_equal(info->key_count, 0);
    kiln_close(k);
}

static void misuse_fails_with_the_reason(void **state)
{
    (void)state;
    assert_null(kiln_team_subscribe(NULL));
    assert_contains(kiln_error(NULL), "KILN_REMOTE is not set");
    start_team();
    kiln_team *team = subscribe(NULL);
    bool is_announced;
    assert_fails(kiln_team_wait(team, "12ab", 0, &is_announced), CL_INVALID_VALUE, "'12ab'");
    assert_fails(kiln_team_wait(team, digits(1), 0, NULL), CL_INVALID_VALUE, "is NULL");
    assert_fails(kiln_team_pull(team, NULL), CL_INVALID_VALUE, "64");
    assert_fails(kiln_team_pull(NULL, digits(1)), CL_INVALID_VALUE, "subscription is NULL");
    assert_fails(kiln_team_drain(team, 0, NULL, NULL), CL_INVALID_VALUE, "visitor is NULL");
    kiln_team_close(team);
    unsetenv("KILN_REMOTE_SECRET");
    assert_null(kiln_team_subscribe(NULL));
    assert_contains(kiln_error(NULL), "no secret");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEAM_TEST(drain_gives_all_pending_with_their_channels),
        TEAM_TEST(a_wait_keeps_only_the_newest_and_says_so),
        TEAM_TEST(a_subscription_outlasts_a_restart),
        TEAM_TEST(a_server_that_falls_silent_is_noticed),
        TEAM_TEST(misuse_fails_with_the_reason),
        TEAM_TEST(an_upload_is_heard_and_only_an_authentic_one_is_pulled),
        TEAM_TEST(a_program_that_no_entry_stands_for_has_no_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
