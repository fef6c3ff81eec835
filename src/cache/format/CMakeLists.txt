target_sources(kiln_cache PRIVATE
    bundle.c difference.c digest.c entry.c fields.c manifest.c recipe.c record.c tuning.c)
