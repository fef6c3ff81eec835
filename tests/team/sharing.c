/* Machines that share builds through the team's store, in each mode. */
#include "layer/layered.h"
#include "surroundings/surroundings.h"
#include "team/client.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define ENTRIES "*:entry:*"
#define LOCKLESS DISK("lockless")

/* Gives a machine the entry for k.cl. Finishing one takes seconds, so that is done once. */
static void use_warm_machine(const char *name)
{
    static const char saved[] = "../warm";
    write_kernel();
    if (!count_files(saved))
        assert_answer("7 miss", "KILN_REMOTE=off", text_of("KILN_CACHE_DIR=%s", saved), ANSWER,
                      "k.cl");
    assert_exit(RUN("cp", "-a", saved, name), 0);
    use_machine(name);
}

/* Returns the entry's name on the server. */
static const char *upload_kernel(struct server *server)
{
    use_warm_machine("first");
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_int_equal(server_ask(server, "KEYS " ENTRIES)->elements, 1);
    return server_await_keys(server, ENTRIES, 1);
}

static long count_connections(struct server *server)
{
    return server_number(server, "total_connections_received");
}

/* Connections stay open, so a program that lingers after its build shows them. */
static size_t count_sockets_after_miss(const char *machine)
{
    use_machine(machine);
    struct process process = START("KILN_FINISH=off", ANSWER, "k.cl", "", "linger");
    await_files(text_of("%s/recipes/*", machine), 1);
    const char *own = RUN("ls", "-l", text_of("/proc/%d/fd", process.id)).out;
    kill(process.id, SIGKILL);
    process_finish(process);
    return count_in(own, "socket:");
}

static void local_entry_without_proof_does_not_hide_the_team_s(void **state)
{
    (void)state;
    struct server *server = start_team();
    write_kernel();
    setenv("OCL_TEST_FAULTS", "stranger", 1);
    use_machine("second");
    assert_answer("7 miss", FAULTS, "KILN_REMOTE=off", "KILN_FINISH=off", ANSWER, "k.cl");
    use_machine("first");
    assert_answer("7 miss", FAULTS, ANSWER, "k.cl");
    server_await_keys(server, ENTRIES, 1);
    use_machine("second");
    assert_answer("7 hit", FAULTS, "KILN_FINISH=off", ANSWER, "k.cl");
}

static void no_socket_is_opened_with_nothing_set(void **state)
{
    (void)state;
    write_kernel();
    size_t inherited = count_in(RUN("ls", "-l", "/proc/self/fd").out, "socket:");
    require_pocl();
    assert_int_equal(count_sockets_after_miss("alone"), inherited);
    start_team();
    inherited = count_in(RUN("ls", "-l", "/proc/self/fd").out, "socket:");
    assert_int_equal(count_sockets_after_miss("member"), inherited + 1);
}

static void remote_hit_is_copied_counted_and_renewed(void **state)
{
    (void)state;
    struct server *server = start_team();
    const char *name = upload_kernel(server);
    await_no_finisher();
    server_ask(server, "EXPIRE %s 1000", name);
    long before = count_connections(server);
    assert_answer("7 hit", ANSWER, "k.cl");
    use_machine("cache");
    empty_driver_caches();
    struct process first =
        assert_answer("7 hit", "KILN_LOG=info", "POCL_DEBUG=llvm", ANSWER, "k.cl");
    assert_contains(first.err, "from the team's remote store");
    assert_lacks(first.err, FULL_COMPILE);
    assert_true(server_ask(server, "TTL %s", name)->integer > 1000);
    assert_answer("7 hit", ANSWER, "k.cl");
    kiln_cache_stats stats = cache_stats();
    assert_true(stats.entries == 1 && stats.hits == 2 && stats.remote_hits == 1 && !stats.misses);
    assert_int_equal(count_connections(server), before + 1);

    use_machine("command");
    assert_exit(RUN(KILN_PROGRAM, "build", "k.cl"), 0);
    assert_int_equal(cache_stats().remote_hits, 1);
}

static void layer_uploads_and_hits(void **state)
{
    (void)state;
    write_kernel();
    start_team();
    assert_exit(RUN(KILN_PROGRAM, "exec", "--", PLAIN, "once"), 0);
    use_machine("second");
    assert_contains(RUN(KILN_PROGRAM, "exec", "--", PLAIN, "once").out, "7");
    assert_int_equal(cache_stats().remote_hits, 1);
}

static void compiles_and_links_are_shared(void **state)
{
    (void)state;
    write_kernel();
    struct server *server = start_team();
    assert_exit(RUN(KILN_PROGRAM, "build", "--link", "k.cl"), 0);
    assert_int_equal(server_ask(server, "KEYS " ENTRIES)->elements, 2);
    use_machine("second");
    assert_exit(RUN(KILN_PROGRAM, "build", "--link", "k.cl"), 0);
    assert_int_equal(cache_stats().remote_hits, 2);
}

static void modes_that_only_read_write_nothing(void **state)
{
    (void)state;
    struct server *server = start_team();
    use_warm_machine("warm");
    assert_answer("7 hit", "KILN_REMOTE_READONLY=on", ANSWER, "k.cl");
    assert_answer("7 hit", "KILN_CACHE=readonly", ANSWER, "k.cl");
    assert_answer("7 bypass", "KILN_CACHE=off", ANSWER, "k.cl");
    assert_int_equal(count_connections(server), 1);

    upload_kernel(server);
    await_no_finisher();
    server_ask(server, "CONFIG RESETSTAT");
    use_machine("cache");
    assert_answer("7 hit", "KILN_CACHE=readonly", ANSWER, "k.cl");
    assert_int_equal(count_files("cache"), 0);
    assert_answer("7 hit", "KILN_REMOTE_READONLY=on", ANSWER, "k.cl");
    only_entry();
    assert_int_equal(server_calls(server, "get"), 2);
    assert_int_equal(server_calls(server, "set") + server_calls(server, "pexpire"), 0);
}

static void each_way_of_finishing_uploads_in_its_time(void **state)
{
    (void)state;
    struct server *server = start_team();
    use_warm_machine("later");
    assert_answer("7 hit", "KILN_FINISH=off", ANSWER, "k.cl");
    assert_int_equal(count_connections(server), 1);
    assert_exit(RUN(KILN_PROGRAM, "cache", "wait"), 0);
    assert_int_equal(server_ask(server, "KEYS " ENTRIES)->elements, 1);
    await_no_finisher();

    /* The program ends while the server cannot answer. */
    server_ask(server, "FLUSHALL");
    use_warm_machine("background");
    kill(server->id, SIGSTOP);
    assert_answer("7 hit", "KILN_FINISH=background", ANSWER, "k.cl");
    kill(server->id, SIGCONT);
    server_await_keys(server, ENTRIES, 1);
    await_no_finisher();
}

static void without_locks_there_is_one_uploader_and_it_is_waited_for(void **state)
{
    (void)state;
    struct server *server = start_team();
    use_warm_machine("cache");
    kill(server->id, SIGSTOP);
    for (int i = 0; i < 3; i++)
        assert_answer("7 hit", LOCKLESS, "KILN_FINISH=background", ANSWER, "k.cl");
    size_t uploaders = count_finishers(NULL), marks = count_files("cache/tmp/*");
    kill(server->id, SIGCONT);
    await_no_finisher();
    assert_int_equal(uploaders, 1);
    assert_int_equal(marks, 1);

    server_ask(server, "FLUSHALL");
    server_ask(server, "CLIENT PAUSE 400 WRITE");
    use_warm_machine("waits");
    assert_answer("7 hit", LOCKLESS, ANSWER, "k.cl");
    assert_int_equal(server_ask(server, "KEYS " ENTRIES)->elements, 1);
    await_no_finisher();
}

static void damaged_entry_is_replaced_and_another_secrets_only_by_refresh(void **state)
{
    (void)state;
    struct server *server = start_team();
    const char *name = upload_kernel(server);
    await_no_finisher();
    server_ask(server, "SETRANGE %s 100 damage", name);
    setenv("KILN_LOG", "warn", 1);
    use_machine("second");
    assert_contains(assert_answer("7 miss", ANSWER, "k.cl").err, "damaged");
    use_machine("third");
    assert_answer("7 hit", ANSWER, "k.cl");

    setenv("KILN_REMOTE_SECRET", "another", 1);
    use_machine("stranger");
    assert_contains(assert_answer("7 miss", "KILN_FINISH=off", ANSWER, "k.cl").err,
                    "another secret");
    use_warm_machine("warm-stranger");
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_int_equal(server_calls(server, "publish"), 2);
    assert_answer("7 miss", "KILN_CACHE=refresh", ANSWER, "k.cl");
    use_machine("last");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void entry_that_the_server_never_takes_is_tried_twice(void **state)
{
    (void)state;
    struct server *server = start_team();
    server_ask(server, "ACL SETUSER default resetkeys %s %s", "%R~*", "%W~*:lease:*");
    setenv("KILN_REMOTE_PAUSE", "0", 1);
    use_warm_machine("first");
    for (int i = 0; i < 3; i++) {
        assert_answer("7 hit", ANSWER, "k.cl");
        await_no_finisher();
    }
    assert_int_equal(server_number(server, "total_error_replies"), 2);
    assert_int_equal(count_files("first/outbox/*"), 0);

    /* As when the receipt has lapsed. */
    server_ask(server, "ACL SETUSER default allkeys");
    remove_tree("first/receipts");
    assert_answer("7 hit", ANSWER, "k.cl");
    server_await_keys(server, ENTRIES, 1);
}

static void user_is_told_why_and_no_secret_is_told_or_kept(void **state)
{
    (void)state;
    struct server *server = start_team();
    use_url(text_of("redis://ann:hush-hush@127.0.0.1:%d", server->port));
    use_warm_machine("cache");
    const char *refusal = "refuses the user or the password";
    assert_contains(RUN(KILN_PROGRAM, "build", "k.cl").err, refusal);
    assert_contains(RUN(KILN_PROGRAM, "cache", "wait").err, refusal);
    setenv("KILN_FINISH", "off", 1);
    write_text("k.cl", "#define VALUE 7 /* new */\n" KERNEL);
    const char *said = assert_answer("7 miss", "KILN_LOG=info", ANSWER, "k.cl").err;
    assert_contains(said, refusal);
    assert_lacks(said, "hush-hush");
    assert_lacks(said, TEAM_SECRET);
    assert_exit(RUN("grep", "-r", refusal, "cache"), 0);
    assert_exit(RUN("grep", "-r", "-e", "hush-hush", "-e", TEAM_SECRET, "cache"), 1);

    unsetenv("KILN_REMOTE_SECRET");
    assert_contains(RUN(KILN_PROGRAM, "exec", "--", PLAIN, "once").err, "no secret");
    use_warm_machine("warm");
    assert_contains(RUN(KILN_PROGRAM, "build", "k.cl").err, "no secret");
    assert_contains(RUN("KILN_FINISH=wait", KILN_PROGRAM, "cache", "wait").err, "no secret");
    assert_contains(RUN("KILN_CACHE=refresh", KILN_PROGRAM, "build", "k.cl").err, "no secret");
}

static void connections_that_the_program_closed_are_made_again(void **state)
{
    (void)state;
    struct server *server = start_team();
    assert_exit(RUN(HOST, "close-between-builds"), 0);
    server_await_keys(server, ENTRIES, 2);
    assert_exit(RUN("KILN_CACHE_DIR=second", HOST, "close-standard-streams"), 0);
    assert_exit(RUN(HOST, "close-under-a-subscription"), 0);
    assert_true(server_calls(server, "psubscribe") >= 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEAM_TEST(no_socket_is_opened_with_nothing_set),
        TEAM_TEST(local_entry_without_proof_does_not_hide_the_team_s),
        TEAM_TEST(remote_hit_is_copied_counted_and_renewed),
        TEAM_TEST(connections_that_the_program_closed_are_made_again),
        TEAM_TEST(layer_uploads_and_hits),
        TEAM_TEST(compiles_and_links_are_shared),
        TEAM_TEST(modes_that_only_read_write_nothing),
        TEAM_TEST(each_way_of_finishing_uploads_in_its_time),
        TEAM_TEST(without_locks_there_is_one_uploader_and_it_is_waited_for),
        TEAM_TEST(damaged_entry_is_replaced_and_another_secrets_only_by_refresh),
        TEAM_TEST(entry_that_the_server_never_takes_is_tried_twice),
        TEAM_TEST(user_is_told_why_and_no_secret_is_told_or_kept),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
