"""Reuse a verdict when a rebuilt compiler writes what it wrote before.

While a case is judged, `recorder` notes each `Step` that involves the compiler: a call of its
adapter, or a process of one of its programs. After a rebuild, `worker` takes those steps again. If
each gives the same `fingerprint`, the checks would see the same evidence, so they are not run.
Whatever can't be recorded or compared means that the case is judged again.
"""
