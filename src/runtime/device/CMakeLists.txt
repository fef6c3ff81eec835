target_sources(kiln PRIVATE device.c partition.c selector.c)
