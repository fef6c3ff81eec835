# The public interface from C, C++ and Python.
