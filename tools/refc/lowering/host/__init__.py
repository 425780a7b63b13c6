"""Host constructs, as calls of libomp.

`frames` spells variables in each generated function, and moves regions into functions of their own.
`constructs` picks the module for each leaf. `privates` makes the copies that clauses ask for, with
`reductions`; the other modules are named after the constructs that they lower.
"""
