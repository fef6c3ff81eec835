target_sources(kiln PRIVATE
    argument.c bounds.c kernel.c launch.c overlap.c parameters.c range.c
    variants.c work_group.c)
