"""What adapters report and layers judge, in terms that belong to no compiler.

One module a stage: `reprints`, `tree`, `facts`, `generated` and `offload`.
"""
