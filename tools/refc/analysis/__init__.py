"""What the specification says about each construct. `unit.analyse` is the way in."""
