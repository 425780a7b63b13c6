"""The seeded faults, cheapest layer first. Edits of generated files fit refc's spelling."""

from layers.calibration.faults import answers, front, observed, shape

FAULTS = (*front.FAULTS, *shape.FAULTS, *observed.FAULTS, *answers.FAULTS)
