"""Run the stack.

`plan` picks the cases, and `scheduler` takes the layers in order, each as a `layer_run`. What the
`cache` can't answer goes through `dispatch` to the `workers`, where a verdict is either taken over
by `reuse` or reached by `verdicts`. `outcomes` then weighs it against the `known_failures`
and the `known_passes`.
"""
