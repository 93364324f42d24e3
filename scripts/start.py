#!/usr/bin/env python3
"""Sets up what is missing, then serves the API on port 8000 and the page on 5173."""

from launcher.commands import start

if __name__ == "__main__":
    start()
