# A small LRCN-ViT that a laptop can train nine times over: one face network, and the eyes at every step.
detector: lrcn_vit
model:
  eye_backbone: vit_tiny_patch16_224.augreg_in21k_ft_in1k
  eye_blocks: 6
  eye_size: [64, 160]
  eye_every: 1
  face_backbone: tf_efficientnet_b0.ns_jft_in1k
  face_size: 160
  face_every: 4
  frame_votes: true
  differences: true

data:
  augment: camera
  blend_share: 0.36
  balance: 0.4
  weights: {thbench: 0.5, hidf: 1.4, lipsync: 1.4}
  mouth_only: [lipsync, wav2lip, NeuralTextures]
  kinds:
    ffpp: classic face swaps and re-enactments
    dfd: face swaps from tools it was not trained on
    dfdc: face swaps from tools it was not trained on
    webswap: face swaps from current online services
    hidf: commercial face swaps
    fakeavceleb: low-resolution face swaps and Wav2Lip
    lipsync: lip-sync, where only the mouth is changed
    thbench: animated portraits and generated talking heads

val_videos: 30
phases:
  frames:
    epochs: 1
    samples: 3200
    batch: 32
    steps_per_clip: 1
    train: [encoders.*, votes.*]
    optimiser: muon
    lr: 1.2e-3
    lr_scale: {encoders.frames.*: 0.5}
    weight_decay: 0.05
    schedule: linear
    warmup_steps: 5
    gradient_norm: 5
    loss: {clip: 0, frames: 1, adversarial: 0.2, label_smoothing: 0.04}
    attack: {epsilon: 0.5, steps: 1, share: 0.125}
  clips:
    epochs: 1
    samples: 240
    batch: 8
    train: [narrow.*, lstm.*, blink_head.*, classifier.*, vote_weights]
    lr: 1.0e-3
    lr_scale: {vote_weights: 1}
    schedule: linear
    loss: {clip: 1, blink: 0.05, label_smoothing: 0.04}
