import pytest

from glife import BoardError
from glife.formats import read_board


def pytest_collection_modifyitems(items):
    """Nearly every pattern here lacks room. `pytest.warns` still sees the notice where a test asks for it."""
    for item in items:
        if item.path.parent.name == "formats":
            item.add_marker(pytest.mark.filterwarnings("ignore:this pattern was made for an endless plane"))


@pytest.fixture
def read(tmp_path):
    """Read a board from text or bytes."""

    def read(content, **options):
        path = tmp_path / "board"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_board(path, **options)

    return read


@pytest.fixture
def shown(read):
    """The same, as rows of `.` and `#` with spaces between them."""
    return lambda content, **options: " ".join(
        "".join(".#"[cell] for cell in row) for row in read(content, **options).cells
    )


@pytest.fixture
def refused(read):
    """The message for a bad file, after the file's name."""

    def refused(content, **options):
        with pytest.raises(BoardError) as caught:
            read(content, **options)
        return str(caught.value).removeprefix(caught.value.file)

    return refused


@pytest.fixture(params=[2**18, 3], ids=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    """Large files are read in blocks. Tiny blocks give a small file the same seams."""
    monkeypatch.setattr("glife.formats.parsing.text.BLOCK", request.param)
