# The code and the links in the manual.
