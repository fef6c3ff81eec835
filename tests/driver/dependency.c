/* A library that a test driver links, and that no search path leads to. */
__attribute__((visibility("default"))) const int dependency_version = 1;
