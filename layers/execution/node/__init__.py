"""What a bundle needs on another machine, whether it holds benchmarks or the cpu layer's cases.

This package is copied into every bundle, so it imports only the standard library, and runs on
Python 3.9.
"""
