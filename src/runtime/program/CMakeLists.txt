target_sources(kiln PRIVATE binary.c builtin.c job.c link.c order.c saved.c work_group.c)
