kiln_add_part(driver
    SOURCES amd.c cache_folder.c driver.c generic.c intel_cpu.c intel_gpu.c
        libraries.c location.c nvidia.c nvidia_cache.c pocl.c pocl_binary.c query.c rusticl.c
        variables.c
    USES kiln_cache)
