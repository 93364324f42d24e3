# The shipped model: the plan's hybrid of CNN, LSTM and ViT, sized to run on a laptop.
detector: lrcn_vit
model:
  eye_backbone: vit_tiny_patch16_224.augreg_in21k_ft_in1k
  eye_blocks: 6
  eye_size: [64, 160]
  eye_every: 4
  eye_vote: 0.1
  face_backbone: tf_efficientnet_b0.ns_jft_in1k
  face_size: 224
  face_every: 4
  face_stages: [5, 5, 4, 5]
  motion_stages: 4
  prefilter: {blur_px: 0.8, jpeg_quality: 82}
  frame_votes: true
  smoothing_probes: true
  differences: true

data:
  augment: varied
  blend_share: 0.25
  balance: 0.4
  weights: {thbench: 0.55, hidf: 1.2, lipsync: 1.4, fakeavceleb: 0.9, webswap: 0.7}
  val_in_train: [webswap]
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
  # The encoders learn from single frames first, where stills count too. Each face network draws its own
  # batches, so that they err differently.
  frames: &single_frames
    epochs: 1
    samples: 80000  # with many more, it learns the few people in the corpus, and val AUC falls
    batch: 96
    steps_per_clip: 1
    streams: [frames, face]
    train: [encoders.*, votes.*]
    lr: 2.0e-3
    lr_scale: {encoders.frames.*: 0.12}
    weight_decay: 0.05
    warmup_steps: 40
    gradient_norm: 2
    loss: {clip: 0, frames: 1, label_smoothing: 0.2}
  face2: {<<: *single_frames, streams: [face2]}
  face3: {<<: *single_frames, streams: [face3]}
  face4: {<<: *single_frames, streams: [face4]}
  motion:
    <<: *single_frames
    steps_per_clip: 2
    streams: [motion]
    lr: 1.5e-3
    loss: {clip: 0, frames: 1, label_smoothing: 0.1}
  # PGD on the eyes and the face, as strong as costs at most 0.02 of val AUC.
  harden:
    <<: *single_frames
    samples: 9600
    streams: [frames, face, face2, face3, face4]
    freeze_norm: true
    lr: 2.0e-4
    warmup_steps: 10
    loss: {clip: 0, frames: 1, adversarial: 0.15, label_smoothing: 0.2}
    attack: {epsilon: 0.25, steps: 2, share: 0.5, ramp: 0.3}
  # Then the LSTM and the heads learn from whole clips. The votes keep their weights: the encoders
  # know these clips already, so the one that had learnt them best by heart would win.
  clips:
    epochs: 1
    samples: 480
    batch: 8
    prefilter: true
    train: [narrow.*, lstm.*, blink_head.*, classifier.*]
    lr: 2.0e-4
    weight_decay: 0.05
    schedule: linear
    loss: {clip: 1, blink: 0.05, label_smoothing: 0.2}
  # Last, with all else fixed, probes learn to tell real faces after a beauty filter from fakes.
  smoothing:
    epochs: 1
    samples: 6400
    batch: 16
    steps_per_clip: 1
    prefilter: true
    streams: [face, face2, face3, face4]
    train: [smoothing.*]
    lr: 1.0e-2
    weight_decay: 0.05
    warmup_steps: 5
    loss: {clip: 0, smoothing: 1}
