target_sources(kiln PRIVATE allocation.c commands.c)
