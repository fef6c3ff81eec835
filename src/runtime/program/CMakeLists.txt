target_sources(kiln PRIVATE
    backend.c binary.c build_log.c build_task.c builtin.c definitions.c header_conflicts.c job.c
    key_table.c link.c live.c lookup.c options.c program.c saved.c source.c)
