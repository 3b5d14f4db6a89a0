import lzma

import pytest

from apitest.cases.grammar import MAX_LINE
from apitest.cases.sources import Sources, to_case
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.runs import producer

A, B = 'paddle.abs(Tensor([2],"float32"), )', 'paddle.exp(Tensor([3],"float64"), )'


def texts(*names):
    return [case.line for case in Sources([str(name) for name in names]).cases()]


@pytest.mark.parametrize(
    "content",
    [f"\ufeff{A}\r\n{B}\r\n", f"{A}\r{B}", f"My cases\n\n# {A}\n  {A}\t\n\xa0{B}\n", f"\ufeff{A}\n\ufeff{B}\n"],
)
def test_a_file_as_people_save_it_gives_the_same_cases(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content.encode())
    assert texts(tmp_path / "a.txt") == [A, B]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gbk"])
def test_a_file_that_is_not_utf8_is_refused_as_such(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(f"{A}\n# 测试\n".encode(encoding))
    with pytest.raises(UsageError, match=r"a\.txt.*not UTF-8"):
        texts(tmp_path / "a.txt")


def test_folders_globs_archives_and_single_lines_are_sources(tmp_path):
    (tmp_path / "1.txt").write_text(A)
    (tmp_path / "notes.md").write_text(B)
    (tmp_path / "2[x].txt.xz").write_bytes(lzma.compress(B.encode()))
    assert texts(tmp_path, tmp_path / "*.md", tmp_path / "2[x].txt.xz", A) == [A, B, B, B, A]


def test_a_missing_source_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.txt: no such file"):
        Sources([A, str(tmp_path / "gone.txt")])


def test_an_endless_line_is_one_bad_case(tmp_path):
    (tmp_path / "a.txt").write_text(f"paddle.abs({'1,' * 3 * MAX_LINE})\n{A}\n")
    long, sound = Sources([str(tmp_path)]).cases()
    assert "longer than the limit" in long.problem.cause
    assert sound.line == A


def test_calls_that_are_skipped_for_their_quotes_are_pointed_out(tmp_path, caplog):
    (tmp_path / "a.txt").write_text(f'"{A}"\n"{B}"\n')
    sources = Sources([str(tmp_path)])
    assert (list(sources.cases()), sources.skipped) == ([], 2)
    assert "a.txt:1: skipped" in caplog.text


def test_lines_parsed_by_other_processes_are_the_same_and_in_order():
    lines = [f'paddle.abs(Tensor([{size}],"float32"), {"(" * (size % 999 == 0)})' for size in range(30_000)]
    alone = list(producer.items(map(to_case, lines), Options()))
    assert list(producer.items_of_lines(iter(lines), Options(), unaided=10)) == alone
    assert sum(item.problem is not None for item in alone) == 31
