"""From a C file to a bound and typed tree: `reading.read_unit` runs these modules in order."""
