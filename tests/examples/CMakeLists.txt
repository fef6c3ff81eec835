# The examples run, and give right results.
