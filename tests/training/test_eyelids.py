import numpy as np
import torch

from blinktrace import crops
from blinktrace.eyelids import EyelidNet
from blinktrace.faces.mesh import FaceMesh, Square
from blinktrace.frame import Frame
from blinktrace_training.cache import Cache
from blinktrace_training.eyelids import lower_lids, strip_of, train_eyelids


def first_face(prepared):
    cache = Cache.open(prepared)
    track = cache.track(cache.entries[0])
    return track.face(0), track.landmarks[0]


def test_the_mesh_sees_lowered_lids_as_lower_and_the_rest_stays(prepared):
    face, landmarks = first_face(prepared)
    faces = [lower_lids(face, landmarks, shut, np.random.default_rng(0)) for shut in (0, 0.5, 1)]
    mesh, region = FaceMesh(), Square.around(landmarks.astype(float))
    opened, half, shut = (crops.eye_aspect_ratio(mesh.fit(Frame.from_rgb(each), region)) for each in faces)
    assert shut < half < 0.85 * opened
    assert (faces[-1][100:] == face[100:]).all()


def test_a_short_run_learns_shut_eyes_from_open_ones(prepared, tmp_path):
    train_eyelids(Cache.open(prepared), tmp_path / "eyelids.safetensors", faces=300, steps=150)
    face, landmarks = first_face(prepared)
    strips = np.stack([strip_of(each) for each in (face, lower_lids(face, landmarks, 1, np.random.default_rng(0)))])
    opened, shut = EyelidNet.load(tmp_path / "eyelids.safetensors")(torch.from_numpy(strips))
    assert shut < 0.7 * opened
