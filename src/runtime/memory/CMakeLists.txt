target_sources(kiln PRIVATE buffer.c)
