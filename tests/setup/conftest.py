import shutil

import pytest


@pytest.fixture(scope="module")
def checkout(pytestconfig, tmp_path_factory):
    """The project's sources in a new folder, with a space in its name as on many laptops."""
    root, copy = pytestconfig.rootpath, tmp_path_factory.mktemp("my checkout")
    made = shutil.ignore_patterns("__pycache__", "node_modules", "page")
    for folder in ["core", "api", "training", "cli", "frontend", "scripts"]:
        shutil.copytree(root / folder, copy / folder, ignore=made)
    for file in ["pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(root / file, copy)
    return copy
