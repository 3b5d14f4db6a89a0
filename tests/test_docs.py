"""The manual says what is so: its commands run, and its links, flags and tests exist."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from apitest.core.settings import Settings
from scripts import command_reference

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
README, CHINESE_README = ROOT / "README.md", ROOT / "README.zh-CN.md"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [README, CHINESE_README, *MANUAL]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language=r"\w*"):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """The file and the anchor of each link within the repository."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))


def test_the_quickstarts_commands_run(site):
    shutil.copytree(ROOT / "examples", site.folder / "examples")
    script = "".join(blocks(DOCS / "quickstart.md", "sh"))
    env = site.env | {"PATH": f"{Path(sys.executable).parent}:{site.env['PATH']}"}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=site.folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "first: complete" in done.stdout, done.stdout + done.stderr


def test_the_python_examples_run(site):
    shutil.copytree(ROOT / "examples", site.folder / "examples")
    site("run", "examples", "--name", "first", "--api", "paddle.t*", code=0)
    script = "".join(blocks(ROOT / "docs" / "how-to" / "use-python.md", "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=site.folder, env=site.env, capture_output=True, text=True)
    assert done.returncode == 0 and "{'pass': " in done.stdout, done.stdout + done.stderr


def test_every_command_in_the_manual_exists_with_its_flags():
    commands = dict(command_reference.commands())
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    uses = re.findall(r"(?:^(?:\$ )?|`)apitest (\w+)\b(?! \d)( [^`\n#|>]*)?(?=`|$|[#|>])", text, re.MULTILINE)
    in_code = "\n".join(block for page in PAGES for block in blocks(page))
    checked = 0
    for name, rest in uses:
        if f"`apitest {name}" not in text and f"apitest {name}" not in in_code:
            continue  # a sentence about apitest
        command = commands.get(" ".join([name, *rest.split()[:1]])) or commands[name]
        known = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        flags = {word.partition("=")[0] for word in re.sub(r"\".*?\"", "", rest).split() if re.match(r"--\w", word)}
        assert name == "trace" or flags <= known | {"--help"}, f"apitest {name}{rest}"
        checked += 1
    assert checked > 50


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in links(page):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {ROOT / name for name, _ in links(README)} == set()


def test_the_two_readmes_link_to_each_other_and_to_the_same_pages():
    english, chinese = set(links(README)), set(links(CHINESE_README))
    assert english - chinese == {(CHINESE_README.name, "")}
    assert chinese - english == {(README.name, "")}


def test_the_two_readmes_have_the_same_commands_and_figures():
    def commands(page):
        return [re.sub(r" +# .*", "", block) for block in blocks(page)]

    def figures(page):
        return sorted(re.findall(r"\d+(?:[.,]\d+)*%?", prose(page)))

    assert commands(README) and commands(CHINESE_README) == commands(README)
    assert figures(README) and figures(CHINESE_README) == figures(README)


def test_the_command_reference_is_current():
    assert (DOCS / "reference" / "commands.md").read_text() == command_reference.page()


def test_every_setting_is_documented():
    text = (DOCS / "reference" / "settings.md").read_text()
    assert [name for name in Settings.__struct_encode_fields__ if f"`{name}`" not in text] == []


def test_the_tests_that_the_guarantees_name_exist():
    named = set(re.findall(r"`(test_\w+)`", (DOCS / "design.md").read_text()))
    defined = {
        name for path in (ROOT / "tests").rglob("*.py") for name in re.findall(r"def (test_\w+)", path.read_text())
    }
    assert named and named <= defined
