#!/usr/bin/env python3
"""Sets up what is missing, then runs every test. Arguments go to pytest."""

from launcher.commands import check

if __name__ == "__main__":
    check()
