target_sources(kiln PRIVATE
    buffer.c check.c copy_kernel.c driver_rectangle.c geometry.c map.c rectangle.c staging.c
    transfer.c tuning.c vector.c)
kiln_embed(kiln copy_kernel.cl copy_kernel_source)
