target_sources(kiln_cache PRIVATE
    counters.c lock.c space.c store.c)
