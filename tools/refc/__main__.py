"""Run the command as `python -m refc`."""

from refc.cli import main

raise SystemExit(main())
