/* Servers that misbehave, lease holders that never deliver, and uploaders in bad places. */
#include "surroundings/surroundings.h"
#include "team/client.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* What a mock answers to any command: `start`, and then `filler` without end. */
struct script {
    const char *start;
    char filler;
    bool trickles, hangs_up;
    const char *complaint;
};

struct traffic {
    _Atomic size_t connections, bytes;
};

static void play(int peer, struct script script, struct traffic *traffic)
{
    static char block[16384];
    if (read(peer, block, sizeof block) <= 0)
        return;
    send(peer, script.start, strlen(script.start), MSG_NOSIGNAL);
    memset(block, script.filler, sizeof block);
    size_t size = script.trickles ? 1 : sizeof block;
    while (script.filler && send(peer, block, size, MSG_NOSIGNAL) > 0) {
        traffic->bytes += size;
        usleep(script.trickles ? 5000 : 0);
    }
    if (script.hangs_up)
        close(peer);
}

static struct traffic *start_mock(struct script script)
{
    struct traffic *traffic =
        mmap(NULL, sizeof *traffic, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int port, listener = bind_loopback(&port);
    assert_int_equal(listen(listener, 8), 0);
    if (fork_for_test() == 0) {
        for (int peer; (peer = accept(listener, NULL, NULL)) >= 0; play(peer, script, traffic))
            traffic->connections++;
        _exit(1);
    }
    close(listener);
    use_url(text_of("redis://127.0.0.1:%d", port));
    return traffic;
}

/* The mock may not have run yet when its client gives up. */
static size_t count_connections(const struct traffic *traffic)
{
    for (int tries = 0; tries < 3000 && !traffic->connections; tries++)
        usleep(10000);
    return traffic->connections;
}

static void bad_server_gets_one_connection(void **state)
{
    (void)state;
    const char *garbage = "does not answer as Redis does", *late = "does not answer in time";
    const struct script scripts[] = {
        {"", .complaint = late},
        {"$100000\r\n", 'x', .trickles = true, .complaint = late},
        {"$100\r\nhalf", .hangs_up = true, .complaint = "cannot be reached"},
        {"HTTP/1.1 400 Bad Request\r\n", .complaint = garbage},
        {":1\r\n", .complaint = garbage},
        {"*2000000000\r\n", .complaint = garbage},
        {"*1\r\n*1\r\n*1\r\n", .complaint = garbage},
        {"$-7\r\n", .complaint = garbage},
        {"$99999999999\r\n", 'x', .complaint = garbage},
        {"+", 'x', .complaint = garbage},
        {"$", '1', .complaint = garbage},
        {"-LOADING \033[2J\r\n", .complaint = "the error 'LOADING'; it"},
        {"-MOVED 1 \r\n", .complaint = "the error 'MOVED'"}};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        use_machine(text_of("machine%zu", i));
        struct traffic *traffic = start_mock(scripts[i]);
        if (scripts[i].complaint == late)
            setenv("KILN_REMOTE_TIMEOUT", "0.05", 1);
        assert_contains(fetch_sample(1), scripts[i].complaint);
        assert_contains(fetch_sample(2), scripts[i].complaint);
        assert_contains(upload_sample(3), "left alone");
        assert_int_equal(count_connections(traffic), 1);
        assert_true(traffic->bytes < 64 << 20); /* the sockets' buffers take some */
    }
}

static void builds_succeed_and_later_processes_leave_a_bad_server_alone(void **state)
{
    (void)state;
    write_kernel();
    struct traffic *traffic = start_mock((struct script){.start = ""});
    unsetenv("KILN_REMOTE_TIMEOUT");
    setenv("KILN_LOG", "warn", 1);
    setenv("KILN_FINISH", "off", 1);
    for (int i = 0; i < 2; i++)
        assert_contains(assert_answer("7 miss", ANSWER, "k.cl").err, "does not answer in time");
    assert_int_equal(count_connections(traffic), 1);

    int port, closed = bind_loopback(&port);
    use_url(text_of("redis://127.0.0.1:%d", port));
    assert_contains(assert_answer("7 miss", ANSWER, "k.cl").err, "Connection refused");
    close(closed);
}

/* Its compile stops until open_gate(). */
static struct process start_holder(struct server *server, const char *file)
{
    const char *gate = text_of("%s/gate", (char *)scratch_keep(getcwd(NULL, 0)));
    write_text(gate, "");
    remove_tree("gate.reached");
    use_machine("holder");
    struct process holder = START(FAULTS,
                                  text_of("OCL_TEST_FAULTS=before-build=touch %s.reached; "
                                          "while test -e %s; do sleep 0.02; done",
                                          gate, gate),
                                  ANSWER, file);
    await_files("gate.reached", 1);
    server_await_keys(server, "*:lease:*", 1);
    return holder;
}

static void open_gate(void)
{
    assert_int_equal(unlink("gate"), 0);
}

static struct process start_waiter(const char *machine, const char *file)
{
    use_machine(machine);
    return START("KILN_REMOTE_WAIT=100", "KILN_LOG=info", ANSWER, file);
}

static void await_listeners(struct server *server, size_t count)
{
    const char *command = "CLIENT LIST TYPE pubsub";
    for (int tries = 0; count_in(server_ask(server, command)->str, "\n") != count; tries++) {
        assert_true(tries < 3000);
        usleep(20000);
    }
}

static pid_t await_uploader(void)
{
    pid_t uploader = 0;
    for (int tries = 0; tries < 3000 && !count_finishers(&uploader); tries++)
        usleep(10000);
    assert_true(uploader > 0);
    return uploader;
}

static struct process check_finish(struct process process, const char *wanted)
{
    return check_answer(process_finish(process), wanted, __FILE__, __LINE__);
}

static void one_machine_finishes_for_those_that_wait_and_those_that_do_not(void **state)
{
    (void)state;
    write_kernel();
    struct server *server = start_team();
    setenv("KILN_FINISH", "background", 1);
    struct process holder = start_holder(server, "k.cl"), waiters[4];
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        waiters[i] = start_waiter(text_of("waiter%zu", i), "k.cl");
    await_listeners(server, COUNT_OF(waiters));
    use_machine("hasty");
    assert_answer("7 miss", ANSWER, "k.cl");
    open_gate();
    check_finish(holder, "7 miss");
    for (size_t i = 0; i < COUNT_OF(waiters); i++)
        check_finish(waiters[i], "7 hit");
    await_no_finisher();
    assert_int_equal(count_files("hasty/entries/*"), 1);
    use_machine("holder");
    await_no_finisher();
    assert_int_equal(server_calls(server, "publish"), 1);
    assert_int_equal(count_files("*/outbox/*"), 0);
    server_await_keys(server, "*:lease:*", 0);

    /* An entry that arrives with no announcement, under a lease that stays. */
    const char *name = server_await_keys(server, "*:entry:*", 1);
    server_ask(server, "RENAME %s aside", name);
    server_ask(server, "SET kiln:lease:%s another", strchr(name, '{'));
    struct process waiter = start_waiter("late", "k.cl");
    await_listeners(server, 1);
    server_ask(server, "RENAME aside %s", name);
    check_finish(waiter, "7 hit");
}

static void stopped_holder_costs_the_wait_and_a_killed_one_less(void **state)
{
    (void)state;
    write_kernel();
    struct server *server = start_team();
    struct process holder = start_holder(server, "k.cl");
    kill(holder.id, SIGSTOP);
    setenv("KILN_FINISH", "off", 1);
    use_machine("impatient");
    assert_contains(
        assert_answer("7 miss", "KILN_REMOTE_WAIT=0.1", "KILN_LOG=info", ANSWER, "k.cl").err,
        "another machine is still making it");
    struct process waiter = start_waiter("patient", "k.cl");
    await_listeners(server, 1);
    kill(holder.id, SIGKILL);
    process_finish(holder);
    assert_contains(check_finish(waiter, "7 miss").err, "another machine gave it up");
    open_gate();
    use_machine("holder");
    await_no_finisher();
    assert_int_equal(count_files("holder/outbox/*"), 0);
}

/* The neighbour shares the holder's folder. With the uploader stopped, it finds their lease. */
static void failed_compile_strands_neither_a_neighbour_nor_another_machine(void **state)
{
    (void)state;
    write_text("bad.cl", "oops");
    struct server *server = start_team();
    struct process holder = start_holder(server, "bad.cl");
    pid_t uploader = await_uploader();
    struct process waiter = start_waiter("waiter", "bad.cl");
    await_listeners(server, 1);
    server_ask(server, "PERSIST %s", server_await_keys(server, "*:lease:*", 1));
    kill(uploader, SIGSTOP);
    open_gate();
    holder = process_finish(holder);
    use_machine("holder");
    struct process neighbour = RUN("KILN_REMOTE_WAIT=5", "KILN_LOG=info", ANSWER, "bad.cl");
    kill(uploader, SIGCONT);
    assert_exit(holder, 1);
    assert_exit(neighbour, 1);
    assert_lacks(neighbour.err, "another machine");
    assert_contains(process_finish(waiter).err, "another machine gave it up");
    await_no_finisher();
    server_await_keys(server, "*", 0);
}

static void uploader_shows_no_secret_and_leaves_when_its_folder_is_deleted(void **state)
{
    (void)state;
    write_kernel();
    struct server *server = start_team();
    server_ask(server, "CONFIG SET requirepass hush-hush");
    use_url(text_of("redis://hush-hush@127.0.0.1:%d", server->port));
    struct process holder = start_holder(server, "k.cl");
    const char *words = RUN("xargs", "-0", "-a", text_of("/proc/%d/cmdline", await_uploader())).out;
    assert_contains(words, "courier");
    assert_lacks(words, "hush-hush");
    assert_lacks(words, TEAM_SECRET);
    remove_tree("holder");
    await_no_finisher();
    kill(holder.id, SIGKILL);
    process_finish(holder);
    open_gate();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEAM_TEST(bad_server_gets_one_connection),
        TEAM_TEST(builds_succeed_and_later_processes_leave_a_bad_server_alone),
        TEAM_TEST(one_machine_finishes_for_those_that_wait_and_those_that_do_not),
        TEAM_TEST(stopped_holder_costs_the_wait_and_a_killed_one_less),
        TEAM_TEST(failed_compile_strands_neither_a_neighbour_nor_another_machine),
        TEAM_TEST(uploader_shows_no_secret_and_leaves_when_its_folder_is_deleted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
