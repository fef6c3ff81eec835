# The man page and the completions.
