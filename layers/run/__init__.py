"""Run the stack: `plan` picks cases, `scheduler` orders layers, `judging` runs in `workers`."""
