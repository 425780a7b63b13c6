"""Saved measurements: take one (`measuring`), open one (`store`), and compare two (`comparing`)."""
