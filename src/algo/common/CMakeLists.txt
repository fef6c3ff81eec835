target_sources(kiln PRIVATE arguments.c groups.c kernel.c scratch.c)
