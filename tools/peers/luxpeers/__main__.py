from luxpeers.cli import main

raise SystemExit(main())
