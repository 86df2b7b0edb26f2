import pytest


@pytest.fixture
def place(folder):
    (folder / "place").mkdir()
    return folder / "place"
