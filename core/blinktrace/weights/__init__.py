"""Where the shipped weights lie."""

from pathlib import Path

SHIPPED = Path(__file__).parent / "lrcn_vit.safetensors"
EYELIDS = Path(__file__).parent / "eyelids.safetensors"
