target_sources(kiln PRIVATE area.c format.c image.c map.c sampler.c transfer.c)
