# `default` on a budget that a laptop can pay nine times over.
extends: default
phases:
  frames: {epochs: 1, samples: 2400, lr: 1.0e-3, schedule: cosine, warmup_steps: 10, average: 0}
  harden: {epochs: 1, samples: 240, average: 0}
  clips: {epochs: 1, samples: 320, lr: 1.0e-3}
