target_sources(kiln PRIVATE support.c)
