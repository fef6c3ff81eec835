target_sources(kiln_cache PRIVATE
    counters.c entry_state.c lock.c space.c store.c work_folder.c)
