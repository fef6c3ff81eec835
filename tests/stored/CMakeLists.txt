# Samples of what users store, which every release must open.
