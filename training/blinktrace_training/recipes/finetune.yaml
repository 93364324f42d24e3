# Adapts the shipped model to your own data: blinktrace train --recipe finetune --init shipped
extends: default
phases:
  start: null
  frames: null
  settle: null
  harden: {samples: 3200}
  clips: {samples: 400}
