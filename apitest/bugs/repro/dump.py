"""Saves the tensors of one case, whatever its verdict, as NumPy archives that need no pickle."""

from pathlib import Path

from apitest.core import files
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.protocol import Action
from apitest.supervisor import diagnosis
from apitest.supervisor.runner import Runner

FILES = ("inputs.npz", "subject.npz", "reference.npz")


def save(runner: Runner, line: str, folder: Path, draw: int = 0) -> tuple[list[Path], Outcome | None]:
    """Returns the files written, and what cut the dump short, if anything did.

    Each file is written as soon as it can be, so the inputs are there even if the subject dies.
    docs/reference/file-formats.md has the format.
    """
    paths = [folder / name for name in FILES]
    for path in paths:
        files.check_writable(path)
    for path in paths:
        path.unlink(missing_ok=True)  # another case's file must not pass for this one's
    end = runner.act(Action.DUMP, line=line, draw=draw, paths=[str(path.resolve()) for path in paths])
    outcome = diagnosis.outcome_of(end)
    return [path for path in paths if path.exists()], None if outcome.verdict == Verdict.PASS else outcome
