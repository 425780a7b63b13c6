from refc.cli import main

raise SystemExit(main())
