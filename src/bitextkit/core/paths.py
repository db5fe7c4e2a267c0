"""What every function takes for the name of a file."""

import os

PathLike = str | os.PathLike[str]
