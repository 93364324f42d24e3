# Inception-ResNet-v2 (Mitra's Sentinel): ImageNet weights, fine-tuned end to end on single faces. It is for GPUs.
# The optimiser and the batch are the author's; the rate and the length are ours.
detector: inception
phases:
  main:
    epochs: 20
    batch: 80
    steps_per_clip: 1
    optimiser: adam
    lr: 1.0e-4
    weight_decay: 0
    schedule: constant
