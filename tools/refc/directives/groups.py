"""The groups of directives and of clauses that OpenMP's rules speak of, for all stages."""

# Leaves
TASKS = ("task", "taskloop")
TEAMS = ("parallel", "teams")
WORKSHARING = ("for", "do", "sections", "single")
LOOPS = ("for", "distribute", "taskloop", "simd", "loop")
TRANSFORMATIONS = ("tile", "unroll", "interchange", "reverse", "stripe", "split", "fuse")
# These make no region, so the rules of nesting and binding look through them.
TRANSPARENT = (*TRANSFORMATIONS, "assume", "nothing", "error")

# Clauses
WRITTEN_BACK = ("reduction", "lastprivate", "linear", "in_reduction")
PRIVATISING = frozenset({"private", "firstprivate", *WRITTEN_BACK})
MEMORY_ORDERS = ("seq_cst", "acq_rel", "release", "acquire", "relaxed")
MOTIONS = ("map", "to", "from")
C_REDUCTIONS = ("+", "-", "*", "&", "|", "^", "&&", "||")
