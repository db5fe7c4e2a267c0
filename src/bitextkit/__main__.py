import sys

from bitextkit.cli.main import main

sys.exit(main())
