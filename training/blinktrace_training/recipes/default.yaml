# The shipped model: the plan's hybrid of CNN, LSTM and ViT, sized for a laptop.
detector: lrcn_vit
model:
  eye_backbone: vit_tiny_patch16_224.augreg_in21k_ft_in1k
  eye_blocks: 6
  eye_size: [64, 160]
  eye_every: 2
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

phases:
  # The encoders learn from single frames first, where stills count too.
  start: &single_frames
    epochs: 2
    samples: 9600
    batch: 24
    steps_per_clip: 1
    train: [encoders.*, votes.*]
    lr: 6.0e-4
    lr_scale: {encoders.frames.*: 0.25}
    weight_decay: 0.05
    schedule: constant
    warmup_steps: 40
    gradient_norm: 5
    average: 0.995
    loss: {clip: 0, frames: 1, label_smoothing: 0.04}
  frames: &muon
    <<: *single_frames
    epochs: 2  # with more, it learns the few people in the corpus's videos, and val AUC falls
    samples: 8000
    batch: 32
    optimiser: muon
    lr: 8.0e-4
    lr_scale: {encoders.frames.*: 0.5}
    warmup_steps: 10
    average: 0.99
  # With live batch norm the network leans on its batch, and its scores swing widely on a face seen alone.
  # PGD is kept weak: at 0.5/255 it already costs clean accuracy.
  harden:
    <<: *muon
    epochs: 1
    samples: 3200
    freeze_norm: true
    gentle_share: 0.25
    lr: 3.0e-4
    lr_scale: {}
    warmup_steps: 5
    schedule: linear
    average: 0
    loss: {clip: 0, frames: 1, adversarial: 0.1, label_smoothing: 0.04}
    attack: {epsilon: 0.25, steps: 2, share: 0.125, ramp: 0.3}
  # Then the LSTM and the heads learn from whole clips.
  clips:
    epochs: 1
    samples: 400
    batch: 8
    gentle_share: 0.25
    train: [narrow.*, lstm.*, blink_head.*, classifier.*, vote_weights]
    lr: 2.0e-4
    lr_scale: {vote_weights: 10}
    weight_decay: 0.05
    schedule: linear
    loss: {clip: 1, blink: 0.05, label_smoothing: 0.04}
