import sys

from bitextkit.cli.main import main

if __name__ == "__main__":  # A local cluster's workers import this module too.
    sys.exit(main())
