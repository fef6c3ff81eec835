target_sources(kiln PRIVATE argument.c kernel.c launch.c lookup.c parameters.c work_group.c)
