target_sources(kiln PRIVATE command.c)
