/* Each rank tells its parent and its children how many ticks ago any rank was last known to be
 * working. */
#include "measure/native/pulse.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/collective.h"

/* A flood of datagrams must not keep the watchdog thread from handling signals. */
enum { MOST_READ_IN_A_TICK = 4096 };

typedef struct datagram {
    uint64_t key;
    int32_t rank, idle_ticks;
} datagram;

static void list_addresses(pulse_card *card) {
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all))
        return;
    int count = 0;
    for (const struct ifaddrs *i = all; i && count < PULSE_ADDRESSES; i = i->ifa_next) {
        if (!i->ifa_addr || i->ifa_addr->sa_family != AF_INET ||
            (i->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
            continue;
        struct sockaddr_in address;
        memcpy(&address, i->ifa_addr, sizeof address);
        card->addresses[count++] = address.sin_addr.s_addr;
    }
    freeifaddrs(all);
}

/* The card keeps port 0 if this fails. */
static void open_socket(pulse *p, bool one_host) {
    struct sockaddr_in own = {.sin_family = AF_INET,
                              .sin_addr = {htonl(one_host ? INADDR_LOOPBACK : INADDR_ANY)}};
    socklen_t bytes = sizeof own;
    p->socket = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (p->socket < 0 || getentropy(&p->card.key, sizeof p->card.key) ||
        bind(p->socket, (struct sockaddr *)&own, bytes) ||
        getsockname(p->socket, (struct sockaddr *)&own, &bytes))
        return;
    p->card.port = own.sin_port;
    if (!one_host)
        list_addresses(&p->card);
}

static void settle_on(pulse_card *card, in_addr_t address) {
    memset(card->addresses, 0, sizeof card->addresses);
    card->addresses[0] = address;
}

static void add_peer(const topology *t, pulse *p, int rank, const pulse_card *cards) {
    pulse_peer *peer = &p->peers[p->peer_count++];
    *peer = (pulse_peer){.rank = rank, .card = cards[rank]};
    snprintf(peer->host, sizeof peer->host, "%s", topology_host_of(t, rank));
    /* An address that both hosts have, such as a container bridge's, leads back to this one. */
    for (int theirs = 0; theirs < PULSE_ADDRESSES; theirs++)
        for (int own = 0; own < PULSE_ADDRESSES; own++)
            if (peer->card.addresses[theirs] == p->card.addresses[own])
                peer->card.addresses[theirs] = 0;
    if (t->host_of[rank] == t->host_of[p->rank])
        settle_on(&peer->card, htonl(INADDR_LOOPBACK));
}

static void tell_peers(const pulse *p) {
    for (const pulse_peer *peer = p->peers; peer < p->peers + p->peer_count; peer++) {
        datagram news = {peer->card.key, p->rank, p->idle_ticks};
        for (int i = 0; i < PULSE_ADDRESSES; i++) {
            struct sockaddr_in to = {.sin_family = AF_INET,
                                     .sin_port = peer->card.port,
                                     .sin_addr = {peer->card.addresses[i]}};
            if (p->card.port && to.sin_port && to.sin_addr.s_addr)
                sendto(p->socket, &news, sizeof news, 0, (struct sockaddr *)&to, sizeof to);
        }
    }
}

static void hear_peers(pulse *p) {
    for (int i = 0; p->card.port && i < MOST_READ_IN_A_TICK; i++) {
        datagram news;
        struct sockaddr_in from = {0};
        socklen_t from_bytes = sizeof from;
        ssize_t bytes =
            recvfrom(p->socket, &news, sizeof news, 0, (struct sockaddr *)&from, &from_bytes);
        if (bytes < 0)
            return;
        if (bytes != sizeof news || news.key != p->card.key || news.idle_ticks < 0)
            continue;
        for (pulse_peer *peer = p->peers; peer < p->peers + p->peer_count; peer++) {
            if (peer->rank != news.rank)
                continue;
            if (!peer->heard)
                settle_on(&peer->card, from.sin_addr.s_addr);
            peer->heard = true;
            peer->silent_ticks = 0;
            /* Each hop adds a tick. Otherwise two ranks could pass old news back and forth, and it
             * would never age. */
            if (news.idle_ticks < p->idle_ticks)
                p->idle_ticks = news.idle_ticks + 1;
        }
    }
}

int pulse_open(context *ctx, pulse *p) {
    const topology *t = &ctx->topology;
    *p = (pulse){.rank = ctx->rank};
    if (ctx->ranks == 1)
        return ctx->failure.status;
    pulse_card *cards = NEW(ctx, pulse_card, ctx->ranks);
    if (!collective_agree(ctx)) {
        open_socket(p, t->host_ranks == ctx->ranks);
        collective_all_gather(ctx, &p->card, sizeof p->card, cards);
        if (p->rank)
            add_peer(t, p, (p->rank - 1) / PULSE_CHILDREN, cards);
        int64_t first = (int64_t)p->rank * PULSE_CHILDREN + 1;
        for (int64_t child = first; child < LESSER(first + PULSE_CHILDREN, ctx->ranks); child++)
            add_peer(t, p, (int)child, cards);
        /* Every rank sends once now. Later, a rank that has stopped can then be told from one whose
         * datagrams never get through. */
        tell_peers(p);
        collective_barrier(ctx);
    }
    alloc_free(cards);
    return ctx->failure.status;
}

void pulse_close(pulse *p) {
    if (p->peer_count && p->socket >= 0)
        close(p->socket);
    *p = (pulse){0};
}

int pulse_tick(pulse *p, bool working) {
    p->idle_ticks++;
    for (int i = 0; i < p->peer_count; i++)
        p->peers[i].silent_ticks++;
    hear_peers(p);
    if (working || pulse_unheard(p))
        p->idle_ticks = 0;
    tell_peers(p);
    return p->idle_ticks;
}

const pulse_peer *pulse_unheard(const pulse *p) {
    for (int i = 0; i < p->peer_count; i++)
        if (!p->peers[i].heard)
            return &p->peers[i];
    return NULL;
}

void pulse_describe_silent(const pulse *p, int ticks, char *text, size_t capacity) {
    int named = 0;
    for (const pulse_peer *peer = p->peers; peer < p->peers + p->peer_count; peer++)
        if (peer->heard && peer->silent_ticks >= ticks)
            text_append(text, capacity, "%srank %d on %s", named++ ? ", " : "", peer->rank,
                        peer->host);
}
