"""The families that write C++."""
