"""Measures a checkpoint. Nothing is imported here, so that training can use `metrics` without a video decoder."""
