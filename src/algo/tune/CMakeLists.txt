target_sources(kiln PRIVATE benchmark.c cases.c result.c tune.c)
