target_sources(kiln PRIVATE binary.c builtin.c job.c link.c order.c saved.c spirv.c work_group.c)
