"""``python -m statkern``."""

import sys

from statkern._cli.main import main

sys.exit(main())
