import pytest

from dictation.vocabulary import read_terms
from dictation.writing import Term
from scribe_live import ScribeError

LINES = ["# This case", "", " Sreelatha = shree lata, sri latha ", "Rao, K.", "ശ്രീലത\tശ്രീ ലത", "Sreelatha"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (path := tmp_path / "names.txt").write_bytes(newline.join(LINES).encode(encoding))
    assert read_terms(path) == (
        Term("Sreelatha", ("shree lata", "sri latha")),
        Term("Rao, K."),
        Term("ശ്രീലത", ("ശ്രീ ലത",)),
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.txt", "\n", "no terms"), ("a.txt", "Rao\n= rau", "line 2"), ("a.csv", "name,spoken", "table")],
)
def test_a_faulty_list_is_explained(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(ScribeError, match=cause):
        read_terms(path)
