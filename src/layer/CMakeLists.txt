# It links no OpenCL loader: it calls only the table that it is given.
add_library(kiln-layer SHARED
    build.c call.c kernel.c layer.c link.c program.c replay.c reply.c report.c start.c cached_build.c
    trace/commands.c trace/enqueue.c trace/events.c trace/images.c trace/recorder.c trace/queues.c
    trace/trace.c)
target_link_libraries(kiln-layer PRIVATE kiln_compile kiln_formats)
# Never unloaded: its exit handlers and the drivers' callbacks must stay callable.
target_link_options(kiln-layer PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
add_dependencies(kiln-layer kiln-finisher)
