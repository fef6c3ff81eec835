target_sources(kiln PRIVATE
    buffer.c check.c copy_kernel.c driver_rectangle.c flags.c geometry.c map.c mapped.c memory.c
    pool.c rectangle.c route.c staging.c transfer.c vector.c)
kiln_embed(kiln copy_kernel.cl copy_kernel_source)
