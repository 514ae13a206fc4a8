/* group_by_key for its most common use: keys in an array. */
#include "base/groups.h"

typedef struct listing {
    const int *keys;
    uint32_t *members;
} listing;

static int64_t listed_key(void *data, int64_t item) {
    return ((listing *)data)->keys[item];
}

static void list_member(void *data, int64_t item, int64_t position) {
    ((listing *)data)->members[position] = (uint32_t)item;
}

void group_members(const int *key_of, int64_t count, int64_t keys, int64_t *starts,
                   uint32_t *members) {
    group_by_key(&(listing){key_of, members}, count, listed_key, list_member, keys, starts);
}
