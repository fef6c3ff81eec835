target_sources(kiln PRIVATE
    binary.c build_log.c builtin.c definitions.c job.c key_table.c link.c live.c namesakes.c
    order.c program.c saved.c backend.c source.c)
