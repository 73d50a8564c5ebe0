"""A database and its backup that 0.1.0 made from the samples: a campaign with a ruling, a repair, a flag and names."""

import lzma
import shutil
from pathlib import Path

import pytest

from tests.support import read, rows_of

HERE = Path(__file__).parent


@pytest.fixture(params=["database", "backup"])
def released(request, database, semalign, tmp_path):
    if request.param == "database":
        database.write_bytes(lzma.decompress((HERE / "0.1.0-database.xz").read_bytes()))
    else:
        shutil.copy(HERE / "0.1.0.semalign", tmp_path)
        assert semalign("restore 0.1.0.semalign").returncode == 0


def test_it_opens_whole(released, semalign):
    team = semalign("export 'English sample' --settled-only")
    assert [(record.id, dict(record.layer().tags)["decided"]) for record in read(team.stdout)] == [
        ("en-4", "adjudicated"),
        ("en-11", "unanimous"),
        ("en-19", "unanimous"),
    ]
    assert "# ::alignments 1-2|0.0 2-3|0.0.0 4-5|0 5-6|0.1.0 6-7|0.1 8-9|0.1.1 ::annotator lead" in team.stdout
    own = semalign("export 'English sample' --annotator first --what current").stdout
    assert len(read(own)) == 30
    assert ":mode expressive" in own
    assert "# ::note Is the root right?" in own
    names = rows_of(semalign("export 'Names sample'").stdout)
    assert [row["id"] for row in names] == ["names-01", "names-02", "names-03"]
    assert semalign("accounts list").stdout.count("valid") == 3
