/* Reading the URL of the remote store. */
#include "base/address.h"

#include "base/ascii.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#define DEFAULT_PORT 6379

/* Decodes a URL's %XX escapes. A % without two hexadecimal digits stands for itself. Fails if the
 * result is too long or has a NUL. */
static bool decode(char *text, size_t capacity, struct bytes encoded)
{
    size_t length = 0;
    for (size_t i = 0; i < encoded.size && length < capacity; i++) {
        const char *at = encoded.data + i;
        bool is_escape = *at == '%' && i + 2 < encoded.size && isxdigit((unsigned char)at[1]) &&
                         isxdigit((unsigned char)at[2]);
        text[length++] = *at;
        if (is_escape) {
            text[length - 1] = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            i += 2;
        }
    }
    if (length == capacity)
        return false;
    text[length] = '\0';
    return strlen(text) == length;
}

static bool read_whole_number(struct bytes digits, int most, int *number)
{
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit((unsigned char)digits.data[i]) || *number > most / 10)
            return false;
        *number = *number * 10 + (digits.data[i] - '0');
    }
    return digits.size > 0 && *number <= most;
}

bool address_parse_peer(struct peer *peer, struct bytes text)
{
    const char *end = text.data + text.size, *colon = memrchr(text.data, ':', text.size);
    bool has_port = colon && end[-1] != ']';
    struct bytes host = bytes_between(text.data, has_port ? colon : end);
    if (host.size > 2 && host.data[0] == '[' && host.data[host.size - 1] == ']')
        host = (struct bytes){host.data + 1, host.size - 2};
    peer->port = DEFAULT_PORT;
    for (size_t i = 0; i < host.size; i++)
        if (!ascii_is_letter_or_digit(host.data[i]) && !strchr(".-_:%", host.data[i]))
            return false;
    return (!has_port || read_whole_number(bytes_between(colon + 1, end), 65535, &peer->port)) &&
           peer->port > 0 && decode(peer->host, sizeof peer->host, host);
}

static const char *read_user(struct address *address, struct bytes text)
{
    const char *colon = memchr(text.data, ':', text.size);
    struct bytes user = bytes_between(text.data, colon ? colon : text.data);
    bool fits = decode(address->user, sizeof address->user, user) &&
                decode(address->password, sizeof address->password,
                       colon ? bytes_after(text, user.size + 1) : text);
    return fits ? NULL : "has a user or password that is too long, or has a NUL in it";
}

static const char *read_path(struct address *address, const char *rest)
{
    size_t length = strcspn(rest, "?");
    if (rest[0] != '/' || !decode(address->peer.host, sizeof((struct sockaddr_un){0}).sun_path,
                                  (struct bytes){rest, length}))
        return "needs the socket's whole path, of at most 107 bytes, as in unix:///run/redis.sock";
    struct bytes query = bytes_of(rest + length);
    if (query.size && !(bytes_start_with(query, "?db=") &&
                        read_whole_number(bytes_after(query, 4), 1000000, &address->database)))
        return "has something after the path other than ?db=NUMBER";
    return NULL;
}

static const char *read_host(struct address *address, const char *rest)
{
    size_t length = strcspn(rest, "/");
    if (!address_parse_peer(&address->peer, (struct bytes){rest, length}) || !address->peer.host[0])
        return "needs a host, and a port from 1 to 65535 if it has one";
    if (rest[0] != '[' && strchr(address->peer.host, ':'))
        return "needs brackets around an IPv6 address, as in redis://[::1]:6379";
    if (rest[length] && rest[length + 1] &&
        !read_whole_number(bytes_of(rest + length + 1), 1000000, &address->database))
        return "has something after the host other than /DATABASE, a number";
    return NULL;
}

const char *address_parse(struct address *address, const char *url)
{
    static const struct {
        const char *start;
        bool uses_tls, is_unix;
    } schemes[] = {{"redis://", false, false}, {"valkey://", false, false},
                   {"rediss://", true, false}, {"valkeys://", true, false},
                   {"unix://", false, true},   {"redis+unix://", false, true}};
    *address = (struct address){0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        size_t length = strlen(schemes[i].start);
        if (!ascii_same_start(url, schemes[i].start, length))
            continue;
        /* The last @ counts, so that a password may have any character as it is. */
        const char *rest = url + length, *at = strrchr(rest, '@');
        if (schemes[i].is_unix)
            at = rest[0] == '/' ? NULL : strstr(rest, "@/");
        const char *fault = at ? read_user(address, bytes_between(rest, at)) : NULL;
        address->uses_tls = schemes[i].uses_tls;
        return fault ? fault
                     : (schemes[i].is_unix ? read_path : read_host)(address, at ? at + 1 : rest);
    }
    return "must start with redis://, rediss:// or unix://";
}

struct peer_name address_name(const struct peer *peer)
{
    struct peer_name name;
    if (peer->port == 0)
        snprintf(name.text, sizeof name.text, "%s", peer->host);
    else
        snprintf(name.text, sizeof name.text, strchr(peer->host, ':') ? "[%s]:%d" : "%s:%d",
                 peer->host, peer->port);
    return name;
}
