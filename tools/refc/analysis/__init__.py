"""Decide what the specification says about each construct. The entry is `unit.analyse`."""
