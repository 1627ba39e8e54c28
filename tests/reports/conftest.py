import pytest
from support.running import DWFIND


@pytest.fixture(scope="session")
def links(tmp_path_factory):
    """A folder in which dwfind has the names of other tools."""
    folder = tmp_path_factory.mktemp("links")
    for tool in ("addr2line", "llvm-addr2line", "llvm-symbolizer"):
        (folder / tool).symlink_to(DWFIND)
    return folder
