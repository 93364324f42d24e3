# The hybrid three-branch detector's four phases; the fourth frees the network in three stages.
# What learns in each is its authors'; the rates, the lengths and the weight of a missed fake are ours.
detector: three_branch
phases:
  a: {epochs: 20, batch: 32, train: [a.*, heads.a.*]}
  add_b: {epochs: 10, batch: 32, train: [a.3.*, a.4.*, b.*, heads.ab.*], lr_scale: {a.*: 0.3}}
  add_c: {epochs: 10, batch: 32, train: [heads.abc.*]}
  tune_b: {epochs: 3, batch: 32, train: [b.*, heads.abc.*], lr: 1.0e-4, loss: {fake_weight: 2}}
  tune_top: {epochs: 3, batch: 32, train: [a.3.*, a.4.*, b.*, heads.abc.*], lr: 5.0e-5, loss: {fake_weight: 2}}
  tune_all: {epochs: 4, batch: 32, train: [a.*, b.*, heads.abc.*], lr: 3.0e-5, loss: {fake_weight: 2}}
