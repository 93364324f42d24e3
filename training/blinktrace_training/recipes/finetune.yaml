# Adapts the shipped model to your own data: blinktrace train --recipe finetune --init shipped
extends: default
phases:
  start: null
  frames: null
