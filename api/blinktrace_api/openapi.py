"""`python -m blinktrace_api.openapi` prints the OpenAPI document, without loading a model."""

import json

from blinktrace_api.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app().openapi(), indent=2))
