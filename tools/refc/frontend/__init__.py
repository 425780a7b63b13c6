"""Turn a C file into a bound and typed tree. The entry is `tree_builder.read_unit`."""
