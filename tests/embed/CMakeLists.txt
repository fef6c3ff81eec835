# Kernels that are embedded in a program.
