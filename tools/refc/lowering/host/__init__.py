"""Lower host constructs to calls of libomp.

`outlines` moves regions into functions of their own. `constructs` picks the module for each leaf.
`privates` makes the copies that clauses ask for, with `reductions`. The other modules are named
after the constructs that they lower.
"""
