Signature: 8a477f597d28d172789f06886806bc55
# Kiln's cache of compiled OpenCL programs. It can be deleted.
