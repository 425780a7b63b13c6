"""The seeded faults, cheapest layer first. Edits of generated files fit refc's spelling."""

from layers.calibration.faults import answers, front, shape

FAULTS = (*front.FAULTS, *shape.FAULTS, *answers.FAULTS)
