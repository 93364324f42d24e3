# CViT (Wodajo and Atnafu) as published: from random weights, on single faces. It is for GPUs.
detector: cvit
phases:
  main:
    epochs: 50
    batch: 32
    steps_per_clip: 1
    optimiser: adam
    lr: 1.0e-4
    weight_decay: 1.0e-6
    schedule: step
    step_epochs: 15
