# VIPER (Singh): the encoders stay frozen. Every batch is half fake, so the class weights of its loss are equal.
detector: viper
model:
  # For the author's backbone: vit_large_patch14_clip_quickgelu_224.openai
  backbone: vit_small_patch14_dinov2.lvd142m
  identity: vit_small_patch14_dinov2.lvd142m
phases:
  main:
    epochs: 15
    batch: 8
    train: [head.*]
    optimiser: adamw
    lr: 3.0e-4
    weight_decay: 1.0e-3
    schedule: cosine
