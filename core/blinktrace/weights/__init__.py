"""Where the shipped checkpoint lies."""

from pathlib import Path

SHIPPED = Path(__file__).parent / "lrcn_vit.safetensors"
