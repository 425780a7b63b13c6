"""Follow the functions of parsed C, and reduce what they compute to formulas and events.

`statements` walks a function, with `declarations` and `expressions` for its parts. `memory` holds
the scopes and what each variable contains, and `layouts` the sizes of types. Both a source and the
code generated from it are followed here, so that their formulas can be compared. Of C++ it knows
classes, references and lambdas; whatever else it meets has an unknown value. The model of a C
program takes its types and constants from `declarations` too.
"""
