# Every part of `aat_pgd` on a small model, to check data and set-up in minutes. Its verdicts mean nothing.
extends: aat_pgd
model:
  eye_backbone: vit_tiny_patch16_224.augreg_in21k_ft_in1k
  eye_blocks: 2
  eye_size: [64, 160]
val_videos: 20
phases:
  main:
    epochs: 2
    samples: 50
    batch: 10
    attack: {steps: 2}
