"""Find a compiler's first bad commit. `history` drives git, which runs `revisions` at each step."""
