from veery.cli.main import main

raise SystemExit(main())
