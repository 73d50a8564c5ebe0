"""A clean environment outside the checkout, which holds only what a user's `pip install` brings."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.browser.conftest import browser
from tests.support import ASCII_LOCALE, ROOT

__all__ = ["browser"]


class Installation:
    def __init__(self, folder):
        self.folder = folder
        venv.create(folder, with_pip=True)
        self.python = self.find("python")

    def find(self, program):
        return shutil.which(program, path=os.pathsep.join(str(self.folder / name) for name in ("bin", "Scripts")))

    def pip(self, *arguments):
        subprocess.run([self.python, "-I", "-m", "pip", "--quiet", *arguments], cwd=self.folder, check=True)

    def run(self, program, *arguments, cwd=None):
        command = [self.find(program), *arguments]
        return subprocess.run(command, cwd=cwd or self.folder, capture_output=True, encoding="utf-8")


@pytest.fixture(autouse=True)
def _users_environment(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name, value in ASCII_LOCALE.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree, committed to a new repository."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "--quiet"], cwd=folder, check=True)
    for step in (["add", "--all"], ["commit", "--quiet", "--message=test"]):
        subprocess.run([*git, f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}", *step], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("100% my tools #"))


@pytest.fixture(scope="session", params=["wheel", "git"])
def installed(request, environment, repository, tmp_path_factory):
    """SemAlign from each source in turn. The second finds its dependencies there, which saves minutes."""
    environment.pip("uninstall", "--yes", "semalign")
    if request.param == "git":
        environment.pip("install", f"git+{repository.as_uri()}")
    else:
        built = tmp_path_factory.mktemp("dist")
        subprocess.run([sys.executable, "-m", "build", "--outdir", built, ROOT], check=True)  # by way of the sdist
        environment.pip("install", *built.glob("*.whl"))
    return environment
