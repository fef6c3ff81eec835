/* Connections to Redis, and the table of idle ones. */
#include "remote/connection.h"

#include "base/clock.h"
#include "base/table.h"
#include "os/descriptor.h"
#include "remote/sigpipe.h"
#include "remote/tls.h"

#include <errno.h>
#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_WORDS 8
#define MOST_IDLE 8 /* for each peer */

/* Below this many bytes a second, a transfer counts as stalled. */
#define SLOWEST_RATE 2e6

#define LARGEST_VALUE (512L << 20) /* Redis's own limit */
#define LONGEST_LINE 65536

struct pool_key {
    struct peer peer;
    struct digest identity;
};

struct connection {
    struct connection *next; /* while idle */
    struct pool_key key;
    redisContext *redis;
    redisReplyObjectFunctions functions;
    struct descriptor_mark mark; /* of its socket */
    pid_t process;
    bool is_reused;
};

struct pool {
    UT_hash_handle hh;
    struct pool_key key;
    struct connection *idle;
    size_t count;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct pool *pools;

static void lock_pools(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_pools(void)
{
    pthread_mutex_unlock(&mutex);
}

#if HIREDIS_MAJOR < 1
typedef int element_count;
#else
typedef size_t element_count;
#endif

static void *(*create_array)(const redisReadTask *task, element_count count);

/* hiredis 0.14 allocates for as many elements as a reply promises. No reply here has many. */
static void *create_short_array(const redisReadTask *task, element_count count)
{
    return count <= MOST_WORDS && !task->parent ? create_array(task, count) : NULL;
}

static void prepare(void)
{
    pthread_atfork(lock_pools, unlock_pools, unlock_pools);
    redisReader *reader = redisReaderCreate();
    create_array = reader ? reader->fn->createArray : NULL;
    redisReaderFree(reader);
}

static int write_without_sigpipe(redisContext *redis, int *is_done)
{
    struct sigpipe held;
    sigpipe_hold(&held);
    int status = redisBufferWrite(redis, is_done);
    sigpipe_release(&held, status != REDIS_OK);
    return status;
}

static bool await(const redisContext *redis, short event, double deadline)
{
    struct pollfd file = {.fd = redis->fd, .events = event};
    int ready;
    do
        ready = poll(&file, 1, (int)fmin(fmax(ceil((deadline - clock_now()) * 1e3), 0), 1e9));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

/* hiredis's message for a protocol error is not passed on, since it quotes what the server sent. */
static void set_error(const redisContext *redis, struct error *error)
{
    if (redis->err == REDIS_ERR_PROTOCOL || redis->err == REDIS_ERR_OOM)
        error_set(error, KILN_CACHE_ERROR, "does not answer as Redis does");
    else
        error_set(error, KILN_CACHE_ERROR, "cannot be reached: %s", redis->errstr);
}

/* Whether the unread bytes could be a reply. Only a value may be long, and its size comes first.
 * hiredis would take a line of any length, and search all of it again after each read. */
static bool is_plausible(const redisReader *reader)
{
    if (reader->len - reader->pos <= LONGEST_LINE)
        return true;
    char *end;
    return strtol(reader->buf + reader->pos, &end, 10) <= LARGEST_VALUE && !strncmp(end, "\r\n", 2);
}

static redisReply *receive(redisContext *redis, double *deadline, struct error *error)
{
    void *reply = NULL;
    for (bool is_last = false; redisGetReplyFromReader(redis, &reply) == REDIS_OK && !reply;) {
        size_t before = redis->reader->len - redis->reader->pos;
        if (!is_plausible(redis->reader)) {
            error_set(error, KILN_CACHE_ERROR, "does not answer as Redis does");
            return NULL;
        }
        if (is_last || (!tls_has_bytes(redis) && !await(redis, POLLIN, *deadline)))
            return NULL;
        if (tls_read(redis) != REDIS_OK)
            break;
        size_t after = redis->reader->len - redis->reader->pos;
        *deadline += (double)(after - before) / SLOWEST_RATE;
        /* A server that never stops sending must not keep this loop going. */
        is_last = after - before < 1024 && clock_now() > *deadline;
    }
    if (!reply)
        set_error(redis, error);
    return reply;
}

/* A forked child must not read what is sent to its parent. */
static bool is_usable(const struct connection *connection)
{
    return connection->process == getpid() &&
           descriptor_is_own(connection->redis->fd, &connection->mark);
}

static cl_int check_usable(const struct connection *connection, struct error *error)
{
    return is_usable(connection)
               ? CL_SUCCESS
               : error_set(error, KILN_CACHE_ERROR,
                           "cannot be reached: the program closed the connection, or forked");
}

redisReply *connection_listen(struct connection *connection, double deadline, struct error *error)
{
    return check_usable(connection, error) ? NULL : receive(connection->redis, &deadline, error);
}

redisReply *connection_ask(struct connection *connection, struct redis_words words,
                           double *deadline, struct error *error)
{
    if (check_usable(connection, error))
        return NULL;
    redisContext *redis = connection->redis;
    const char *starts[MOST_WORDS];
    size_t sizes[MOST_WORDS];
    for (size_t i = 0; i < words.count; i++) {
        starts[i] = words.items[i].data;
        sizes[i] = words.items[i].size;
        *deadline += (double)sizes[i] / SLOWEST_RATE;
    }
    int is_sent = 0, status = redisAppendCommandArgv(redis, (int)words.count, starts, sizes);
    while (status == REDIS_OK && !is_sent && clock_now() < *deadline &&
           await(redis, POLLOUT, *deadline))
        status = write_without_sigpipe(redis, &is_sent);
    if (status != REDIS_OK)
        set_error(redis, error);
    redisReply *reply = is_sent ? receive(redis, deadline, error) : NULL;
    if (!reply)
        error_set(error, KILN_CACHE_ERROR, "does not answer in time");
    return reply;
}

/* Sends a command that must succeed. The server's error is not passed on, because it may quote the
 * password. */
static void require(struct connection *connection, struct redis_words words, const char *refusal,
                    double *deadline, struct error *error)
{
    redisReply *reply = error->code ? NULL : connection_ask(connection, words, deadline, error);
    if (reply && reply->type != REDIS_REPLY_STATUS)
        error_set(error, KILN_CACHE_ERROR, "%s", refusal);
    freeReplyObject(reply);
}

static void log_in(struct connection *connection, const struct address *address, double *deadline,
                   struct error *error)
{
    struct bytes auth = bytes_of("AUTH"), password = bytes_of(address->password);
    char database[16];
    snprintf(database, sizeof database, "%d", address->database);
    if (address->user[0] || password.size)
        require(connection,
                address->user[0] ? WORDS(auth, bytes_of(address->user), password)
                                 : WORDS(auth, password),
                "refuses the user or the password", deadline, error);
    if (address->database)
        require(connection, WORDS(bytes_of("SELECT"), bytes_of(database)),
                "refuses the database's number", deadline, error);
}

static struct connection *open_new(const struct pool_key *key,
                                   const struct remote_settings *settings, double *deadline,
                                   struct error *error)
{
    struct connection *connection = calloc(1, sizeof *connection);
    const struct peer *peer = &key->peer;
    redisContext *redis = NULL;
    if (connection && create_array)
        redis = peer->port ? redisConnectNonBlock(peer->host, peer->port)
                           : redisConnectUnixNonBlock(peer->host);
    if (!redis) {
        free(connection);
        error_set(error, KILN_CACHE_ERROR, "cannot be reached: out of memory");
        return NULL;
    }
    *connection = (struct connection){
        .key = *key, .redis = redis, .functions = *redis->reader->fn, .process = getpid()};
    connection->functions.createArray = create_short_array;
    redis->reader->fn = &connection->functions;
    if (redis->err)
        set_error(redis, error);
    else if ((redis->fd = descriptor_lift(redis->fd)) < 0 || fcntl(redis->fd, F_SETFD, FD_CLOEXEC))
        error_set(error, KILN_CACHE_ERROR, "cannot be reached: %s", strerror(errno));
    connection->mark = descriptor_mark(redis->fd);
    if (!error->code && settings->address.uses_tls)
        tls_start(redis, peer, settings, deadline, error);
    log_in(connection, &settings->address, deadline, error);
    if (!error->code)
        return connection;
    connection_close(connection);
    return NULL;
}

static struct connection *take_idle(const struct pool_key *key)
{
    struct pool *pool;
    lock_pools();
    HASH_FIND(hh, pools, key, sizeof *key, pool);
    struct connection *connection = pool ? pool->idle : NULL;
    if (connection) {
        pool->idle = connection->next;
        pool->count--;
    }
    unlock_pools();
    return connection;
}

struct connection *connection_take(const struct peer *peer, const struct remote_settings *settings,
                                   const struct digest *identity, double *deadline,
                                   struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    struct pool_key key = {.peer.port = peer->port, .identity = *identity};
    snprintf(key.peer.host, sizeof key.peer.host, "%s", peer->host);
    /* An idle connection has nothing to read, unless the server has closed it. */
    for (struct connection *idle; (idle = take_idle(&key));) {
        idle->is_reused = true;
        if (is_usable(idle) && !await(idle->redis, POLLIN, 0))
            return idle;
        connection_close(idle);
    }
    return open_new(&key, settings, deadline, error);
}

bool connection_is_reused(const struct connection *connection)
{
    return connection->is_reused;
}

void connection_give_back(struct connection *connection)
{
    if (!connection)
        return;
    struct pool *pool;
    lock_pools();
    HASH_FIND(hh, pools, &connection->key, sizeof connection->key, pool);
    if (!pool && (pool = calloc(1, sizeof *pool))) {
        pool->key = connection->key;
        HASH_ADD(hh, pools, key, sizeof pool->key, pool);
        if (!TABLE_ADDED(pool)) {
            free(pool);
            pool = NULL;
        }
    }
    bool is_kept = pool && pool->count < MOST_IDLE;
    if (is_kept) {
        LL_PREPEND(pool->idle, connection);
        pool->count++;
    }
    unlock_pools();
    if (!is_kept)
        connection_close(connection);
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    if (!descriptor_is_own(connection->redis->fd, &connection->mark))
        connection->redis->fd = -1;
    redisFree(connection->redis);
    free(connection);
}
