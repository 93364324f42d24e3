"""Finding and following faces. Nothing outside this package imports mediapipe."""
