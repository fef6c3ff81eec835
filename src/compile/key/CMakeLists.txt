target_sources(kiln_compile PRIVATE
    plan.c request.c target.c tree.c)
