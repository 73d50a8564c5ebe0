import pytest

# Each word is a direction, so the distance between two is known: 0.2 radians apart is about 0.2.
VECTORS = {
    "eu": [1, 0, 0, 0],
    "mim": [1, 0.2, 0, 0],
    "surpresa": [0, 1, 0, 0],
    "responder": [0, 0, 1, 0],
    "replicar": [0, 0.5, 1, 0],
    "amor": [0, 0, 0, 1],
    "roma": [0, 0, 0, -1],
}


@pytest.fixture
def vector_file(tmp_path):
    path = tmp_path / "glove.txt"
    rows = [" ".join([word, *map(str, vector)]) for word, vector in VECTORS.items()]
    path.write_text("\n".join([f"{len(rows)} 4", *rows]) + "\n", "utf-8")
    return path
