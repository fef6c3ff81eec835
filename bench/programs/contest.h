/* What the programs that time peers do alike with their contenders. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "contender.h"

#include <dlfcn.h>
#include <string.h>

/* Sets the function pointer at `entry` to a module's function of that name. */
static inline void load_peer(const char *path, const char *name, void *entry)
{
    void *module = dlopen(path, RTLD_NOW);
    void *symbol = module ? dlsym(module, name) : NULL;
    if (!symbol)
        fail("%s", dlerror());
    memcpy(entry, &symbol, sizeof symbol);
}

static inline double time_run(const contender *side, size_t count)
{
    double start = now();
    side->run(side, count);
    return now() - start;
}

/* Reports a sample of each side in each round. Another side goes first each time. */
static inline void take_turns(const contender *sides, size_t count, const size_t *repeats,
                              size_t rounds, double (*sample)(const contender *, size_t))
{
    for (size_t round = 0; round < rounds; round++)
        for (size_t place = 0; place < count; place++) {
            size_t i = (round + place) % count;
            report(sides[i].name, sample(&sides[i], repeats[i]));
        }
}

#endif
