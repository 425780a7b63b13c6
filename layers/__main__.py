"""`python -m layers`."""

from layers.cli import main

main(prog_name="layers")
