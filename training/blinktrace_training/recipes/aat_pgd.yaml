# The research plan as specified: ViT-S/16 on sixteen 224x224 eye crops, with Attentive Adversarial Training.
# It is for GPUs.
detector: lrcn_vit
data:
  augment: plan
phases:
  main:
    epochs: 30
    batch: 16
    lr: 3.0e-4
    weight_decay: 1.0e-4
    schedule: cosine
    gradient_norm: 1.0
    loss: {clip: 1, adversarial: 0.5, attention: 0.1, blink: 0.05}
    attack: {epsilon: 8, steps: 10}
