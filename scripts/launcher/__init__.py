"""What start.py and check.py do, with the standard library alone.

Those two files and this one keep to syntax that any Python reads, so that a wrong version gets a plain answer.
"""

import platform
import sys

if sys.version_info[:2] not in [(3, 11), (3, 12)]:
    sys.exit(
        "blinktrace needs Python 3.11 or 3.12, and this is Python " + platform.python_version() + ".\n"
        "Install one of them (https://www.python.org/downloads/), then run: python3.12 " + sys.argv[0]
    )
