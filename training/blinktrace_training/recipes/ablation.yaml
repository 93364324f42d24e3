# `default` on a budget that a laptop can pay nine times over. It reads the eyes at every step.
extends: default
model: {eye_every: 1}
val_videos: 30
phases:
  start: null
  frames:
    epochs: 1
    samples: 3200
    lr: 1.2e-3
    schedule: linear
    warmup_steps: 5
    average: 0
    loss: {adversarial: 0.2}
    attack: {epsilon: 0.5, steps: 1, share: 0.125}
  harden: null
  clips:
    epochs: 1
    samples: 240
    batch: 8
    train: [narrow.*, lstm.*, blink_head.*, classifier.*, vote_weights]
    lr: 1.0e-3
    lr_scale: {vote_weights: 1}
    weight_decay: 1.0e-4
    gentle_share: 0
    schedule: linear
    average: 0
    loss: {clip: 1, blink: 0.05, label_smoothing: 0.04}
