"""The networks that judge a face patch by patch, and the flow that the motion network sees through."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from blinktrace import clips
from blinktrace.crops import Stream
from blinktrace.models.flow import unexplained_change
from blinktrace.models.patches import MotionNet, PatchNet

MIDDLE = np.s_[..., 16:-16, 16:-16]


def portrait(right_px=0.0, down_px=0.0):
    moved = cv2.warpAffine(data.astronaut(), np.array([[0.5, 0, right_px - 55], [0, 0.5, down_px - 5]]), (112, 112))
    return torch.from_numpy(cv2.GaussianBlur(moved, (0, 0), 0.8)).permute(2, 0, 1)[None] / 255


@settings(max_examples=10)
@given(st.floats(-4, 4), st.floats(1.5, 4))
def test_moving_the_face_leaves_little_unexplained(right_px, down_px):
    before, after = 5 * portrait(), 5 * portrait(right_px, down_px)
    assert unexplained_change(before, after)[MIDDLE].abs().mean() < 0.25 * (after - before)[MIDDLE].abs().mean()


def test_flicker_is_left_where_it_happened():
    before, after = 5 * portrait(), 5 * portrait(2, 1)
    after[..., 40:70, 40:70] += 0.6
    change = unexplained_change(before, after)
    assert change[..., 45:65, 45:65].mean() > 5 * change[..., 85:100, 20:90].abs().mean()


@settings(max_examples=10)
@given(st.tuples(*[st.floats(0.96, 1.04)] * 3), st.floats(0, 6))
def test_the_cameras_own_flicker_is_explained(gains, phase):
    before, after = 5 * portrait(), 5 * portrait(2, 1)
    light = torch.tensor(gains).view(3, 1, 1) * (1 + 0.02 * torch.sin(torch.arange(112) / 15 + phase)[:, None])
    left = unexplained_change(before, light * after) - unexplained_change(before, after)
    assert left[MIDDLE].mean(3).abs().mean() < 0.3 * (light * after - after)[MIDDLE].mean(3).abs().mean()


def test_the_motion_network_cannot_tell_still_faces_apart():
    net = MotionNet("test_efficientnet", 3, pretrained=False).eval()
    one, other = (net(face.repeat(1, 2, 1, 1)) for face in (portrait(), portrait().flip(2)))
    torch.testing.assert_close(one, other, atol=1e-3, rtol=0)
    assert (net(torch.cat([portrait(), portrait().flip(2)], 1)) - one).abs().max() > 0.01


def test_the_motion_network_suspects_a_face_only_as_far_as_it_moves():
    net = MotionNet("test_efficientnet", 3, pretrained=False).eval()
    noise = 0.004 * torch.randn(1, 3, 112, 112, generator=torch.Generator().manual_seed(0))
    pairs = torch.cat([torch.cat([portrait(), after], 1) for after in (portrait() + noise, portrait().flip(2))])
    for vote, still_and_moving in ((2, [0, 2]), (-2, [-2, -2])):
        torch.nn.init.constant_(net.patch_vote.bias, vote)
        assert net(pairs)[:, -1].tolist() == pytest.approx(still_and_moving)


def test_a_colour_cast_does_not_move_a_face_network():
    net, face = PatchNet("test_efficientnet", 3, pretrained=False).eval(), 0.7 * portrait()
    torch.testing.assert_close(net(face), net(face + torch.tensor([0.2, 0.0, 0.1]).view(3, 1, 1)), atol=1e-4, rtol=0)


@pytest.mark.parametrize(("count", "pairs"), [(1, [(0, 0)]), (2, [(0, 1)]), (8, [(1, 2), (5, 6)])])
def test_a_paired_stream_reads_each_step_with_the_one_before(count, pairs):
    stream = Stream("face", 8, 8, every=4, first=2, paired=True)
    images = clips.pixels(
        stream, [np.full((224, 224, 3), step, np.uint8) for step in range(count)], stream.steps(count)
    )
    assert [tuple(pair) for pair in (255 * images[:, ::3, 0, 0]).round().tolist()] == pairs
