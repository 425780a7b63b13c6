"""Collect the stack's cases as pytest items."""
