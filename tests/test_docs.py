"""The manual says what is so: its commands run, and its links, flags and tests exist."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from apitest.cli import app
from apitest.core.settings import Settings
from scripts import command_reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language=r"\w*"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_quickstarts_commands_run(site):
    shutil.copytree(ROOT / "examples", site.folder / "examples")
    script = "".join(blocks(ROOT / "docs" / "quickstart.md", "sh"))
    env = site.env | {"PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=site.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "first: complete" in done.stdout, done.stdout + done.stderr


def test_every_command_in_the_manual_exists_with_its_flags():
    commands = typer.main.get_command(app).commands
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    uses = re.findall(r"(?:^(?:\$ )?|`)apitest (\w+)\b(?! \d)( [^`\n#|>]*)?(?=`|$|[#|>])", text, re.MULTILINE)
    in_code = "\n".join(block for page in PAGES for block in blocks(page))
    checked = 0
    for name, rest in uses:
        if f"`apitest {name}" not in text and f"apitest {name}" not in in_code:
            continue  # a sentence about apitest
        known = {flag for parameter in commands[name].params for flag in (*parameter.opts, *parameter.secondary_opts)}
        flags = {word.partition("=")[0] for word in re.sub(r"\".*?\"", "", rest).split() if re.match(r"--\w", word)}
        assert name == "trace" or flags <= known | {"--help"}, f"apitest {name}{rest}"
        checked += 1
    assert checked > 50


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == command_reference.page()


def test_every_setting_is_documented():
    text = (ROOT / "docs" / "fleet.md").read_text()
    assert [name for name in Settings.__struct_encode_fields__ if f"`{name}`" not in text] == []


def test_the_tests_that_the_guarantees_name_exist():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "guarantees.md").read_text()))
    defined = {
        name for path in (ROOT / "tests").rglob("*.py") for name in re.findall(r"def (test_\w+)", path.read_text())
    }
    assert named and named <= defined
