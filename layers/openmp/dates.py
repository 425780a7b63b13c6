"""The value of `_OPENMP` in each version of the specification."""

OPENMP_DATES = {
    "3.0": 200805,
    "3.1": 201107,
    "4.0": 201307,
    "4.5": 201511,
    "5.0": 201811,
    "5.1": 202011,
    "5.2": 202111,
    "6.0": 202411,
}
