import pytest

from tests.videos import portrait_frames, write_video


@pytest.fixture(scope="session")
def tiny_videos(tmp_path_factory):
    """Four short videos of a face, no two alike."""
    folder = tmp_path_factory.mktemp("tiny")
    frames = list(portrait_frames(0.8, fps=10))
    for index in range(4):
        write_video(folder / f"{index}.mp4", frames[index : index + 4], fps=10)
    return sorted(folder.iterdir())
