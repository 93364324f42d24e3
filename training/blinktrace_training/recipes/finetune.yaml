# Adapts the shipped model to your own data: blinktrace train --recipe finetune --init shipped
extends: default
data:
  val_in_train: []
phases:
  frames: null
  face2: null
  face3: null
  face4: null
  motion: null
  harden: {samples: 3200, batch: 32}
  clips: {samples: 400, batch: 8}
  smoothing: {samples: 3200}
