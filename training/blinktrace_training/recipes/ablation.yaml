# A small LRCN-ViT that a laptop can train nine times over: one face network, and the eyes at every step.
extends: default
model:
  eye_every: 1
  eye_vote: 0.3
  face_size: 160
  face_stages: []
  motion_stages: null
data:
  augment: camera
  blend_share: 0.36
  weights: {thbench: 0.5, hidf: 1.4, lipsync: 1.4, fakeavceleb: 1}
  val_in_train: []
val_videos: 30
phases:
  face2: null
  face3: null
  face4: null
  motion: null
  frames:
    samples: 3200
    batch: 32
    streams: []
    optimiser: muon
    lr: 1.2e-3
    lr_scale: {encoders.frames.*: 0.5}
    schedule: linear
    warmup_steps: 5
    gradient_norm: 5
    loss: {adversarial: 0.2, label_smoothing: 0.04}
    attack: {epsilon: 0.5, steps: 1, share: 0.125}
  harden: null
  clips:
    samples: 240
    batch: 8
    train: [narrow.*, lstm.*, blink_head.*, classifier.*, vote_weights]
    lr: 1.0e-3
    weight_decay: 1.0e-4
    loss: {label_smoothing: 0.04}
