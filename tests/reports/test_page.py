"""The HTML report, in a real browser that has no network."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from apitest.core.findings import Finding, FindingKind
from apitest.core.verdicts import Outcome, Verdict
from apitest.reports import page as report
from apitest.store import runs
from tests.support.browser import NARROW, assert_readable_on_a_phone, chromium, copied
from tests.support.plugins.fault_kinds import Fault
from tests.support.servers import until
from tests.support.site import Site
from tests.support.stored import BUILD, CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

OUTCOMES = {
    **{line("abs", size): PASS for size in range(1, 41)},
    **{line("exp", size): WRONG for size in (9, 2, 5)},
    line("sum"): RAISED,
    line("mean"): replace(PASS, details={"error": 1e-7, "allowance": 1e-5}),
    line("sin"): CRASH,
    line("tan"): NO_KERNEL,
}
FOCUS = """target => {
  const focused = document.activeElement, { left, top } = focused.getBoundingClientRect();
  const seen = focused !== document.body && focused.contains(document.elementFromPoint(left + 4, top + 6));
  return [seen, focused.matches(target)];
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium(offline=True) as context:
        yield context


@pytest.fixture
def visit(desk, browser, monkeypatch):
    monkeypatch.setattr(report, "_PART_CASES", 7)
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_report(outcomes, *options, **settings):
        """Without `outcomes`, the run is there already."""
        if outcomes is not None:
            desk.store("run", outcomes, **settings)
        desk("report", "run", "--html", "report.html", *options)
        page.goto((desk.folder / "report.html").as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_report
    page.close()
    assert faults == []


def test_the_page_leads_with_groups_and_names_the_build(visit):
    page = visit(OUTCOMES)
    expect(page.locator("#conclusion")).to_have_text("Failed: 5 cases in 3 groups.")
    expect(page.locator("header")).to_contain_text(BUILD)
    expect(page.locator(".group .badge")).to_have_text(["crash", "mismatch", "error", "unsupported"])
    expect(page.locator("#families tbody tr").first.locator("td")).to_have_text(["unary", "", "4", "0", "1", "40"])
    expect(page.locator("#errors small")).to_have_text("4 cases")
    expect(page.locator("#timings")).to_be_hidden()
    expect(page.locator(".case")).to_have_count(30)
    page.click("#cases .more")
    expect(page.locator(".case")).to_have_count(47)

    group = page.locator(".group", has_text="paddle.exp")
    group.locator("summary").click()
    expect(group.locator("pre").first).to_have_text(line("exp", 2))
    group.get_by_text("Show its cases").click()
    expect(page.locator(".case > code:first-of-type")).to_have_text([line("exp", size) for size in (9, 2, 5)])


def test_filters_narrow_every_part_of_the_page_and_survive_a_reload(visit):
    page = visit(OUTCOMES)
    matching = page.locator("#matching")
    page.click("#verdicts [name=mismatch]")
    page.click("#verdicts [name=error]")
    expect(matching).to_have_text("4 of 47 cases")
    page.select_option("#family", "reductions")
    expect(page.locator(".group b")).to_have_text(["paddle.sum"])
    expect(page.locator("#errors small")).to_have_text("0 cases")
    page.reload()
    expect(matching).to_have_text("1 of 47 cases")
    page.click("#clear")
    for search, count in (("WRONG values", 3), ("sigsegv", 1), ("exp [9]", 1), (line("abs", 4), 1), (".*", 0)):
        page.fill("#search", search)
        expect(page.locator("#cases small")).to_have_text(f"{count}, failures first")
        page.click("#clear")
        expect(matching).to_have_text("47 cases")


def test_a_point_of_the_plot_leads_to_its_case(visit):
    page = visit({line("exp"): replace(WRONG, details={"error": 1e-2, "allowance": 1e-6}), line("abs"): PASS})
    box = page.locator("#errors canvas").bounding_box()
    # A single point at a power of ten stands in the middle, between the margins.
    page.locator("#errors canvas").click(position={"x": (box["width"] + 46) / 2, "y": (box["height"] - 28) / 2})
    expect(page.locator("#search")).to_have_value(line("exp"))


def test_excused_failures_are_told_from_regressions(visit, desk):
    desk.store("old", OUTCOMES | {line("sum"): PASS})
    page = visit(OUTCOMES, "--baseline", "old")
    expect(page.locator("#groups small")).to_have_text("1 failing, 2 excused, 1 not checked; the worst first")
    expect(page.locator("#families tr", has_text="unary").locator("td")).to_have_text(
        ["unary", "", "0", "4", "1", "40"]
    )
    expect(page.locator("#families th:visible")).to_contain_text(["failed", "excused"])
    page.select_option("#kind", label="Fails the run")
    expect(page.locator(".group summary")).to_contain_text(["passed before"])
    expect(page.locator(".case")).to_have_count(1)


def test_timings_and_curves_are_shown_where_a_run_has_them(visit):
    def timed(ours, **more):
        steps = {"subject": {"forward": {"median": ours, "spread": ours / 10}}} | more
        return replace(PASS, details={"timings": steps})

    theirs = {"forward": {"median": 0.001, "spread": 0}}
    curves = replace(PASS, details={"curves": {"loss": [[0, 2.0], [1, 1.0]], "rate": [[0, 0.1]]}})
    outcomes = [timed(0.0005, reference=theirs), timed(0.003, reference=theirs), timed(2.0), curves]
    page = visit({line("exp", size): outcome for size, outcome in enumerate(outcomes)})
    expect(page.locator("#timings tbody td:nth-child(2)")).to_have_text(["3 ms (0.3)", "500 µs (50)", "2 s (0.2)"])
    expect(page.locator("#timings tbody td:last-child")).to_contain_text(["3", "0.5", ""])
    expect(page.locator("#speeds small")).to_have_text("2 cases")
    expect(page.locator("#curves figcaption")).to_have_text(["loss", "rate"])


def test_markup_stays_text(visit, desk):
    text = "</script><img src=x onerror=alert(1)><!-- {{ 1 }}"
    known = desk.write("known.txt", f"0123456789 # {text}")
    page = visit({f"paddle.abs({text}": Outcome(Verdict.CRASH, "subject", text, output=text)}, "--known", known)
    expect(page.locator("img")).to_have_count(0)
    for part in ("header", ".group summary", ".group .command", ".case code", ".case pre"):
        expect(page.locator(part).first).to_contain_text(text)


def test_an_empty_run_says_so(visit):
    expect(visit({}).locator("#conclusion")).to_contain_text("The run is empty")


def test_skipped_lines_keep_a_run_from_looking_clean(visit, desk):
    run = desk.store("run", {line("abs"): PASS})
    with desk.database.write() as conn:
        runs.update(conn, run.id, skipped=2)
    page = visit(None)
    expect(page.locator("#conclusion")).to_have_text("Nothing failed in 1 checked case, but 2 lines were skipped.")
    expect(page.locator("#conclusion")).to_have_class("kind-2")
    expect(page.locator("#left-out")).to_contain_text("2 lines skipped")


def test_a_run_with_no_finished_case_claims_no_pass(visit):
    page = visit({line("abs"): None})
    expect(page.locator("#left-out")).to_contain_text("1 case without a verdict")
    expect(page.locator("#groups .list")).to_have_text("No case has finished.")


def off_by(error):
    place = {"index": (0,), "shape": (1,), "count": 1, "actual": "1.0", "expected": "2.0"}
    return Outcome.of(Verdict.MISMATCH, Finding(FindingKind.VALUES, "output 0", error=error, allowance=1e-12, **place))


def test_every_failing_group_shows_at_once_and_the_worst_is_first(visit):
    slight = {line("sin", size): off_by(6e-9) for size in range(1, 9)} | {line("cos", n): off_by(1e-3) for n in (1, 2)}
    page = visit(slight | {line("exp"): off_by(1.89)} | {line(f"op{number}"): RAISED for number in range(60)})
    names = page.locator(".group summary b").all_inner_texts()
    assert (len(names), names[:2], names[-1]) == (63, ["paddle.exp", "paddle.cos"], "paddle.sin")


def test_the_sides_have_their_names_and_messages_end_at_a_word(visit):
    long = Outcome(Verdict.ERROR, "subject.forward", "ValueError: undefined reference to " + "abcdefghijk " * 99)
    page = visit(OUTCOMES | {line("exp", 2): off_by(0.5), line("log"): long})
    page.click("#legend summary")
    expect(page.locator("#legend")).to_contain_text("Paddle gives a wrong value")
    expect(page.locator("#cases")).to_contain_text("Paddle 1.0, Torch 2.0")
    text = page.locator("main").text_content()
    assert "subject" not in text and "undefined reference to" in text
    for part in (".case pre", ".group .cause"):
        assert page.locator(part, has_text="abcdefghijk").text_content().endswith(" abcdefghijk…")


def test_a_search_knows_methods_verdicts_globs_and_ids(visit):
    page = visit(OUTCOMES | {line("Tensor.sign"): PASS, line("sign"): PASS, line("nn.functional.relu"): PASS})
    passing, group = page.locator(".case a").last.inner_text(), page.locator(".group").first.get_attribute("data-key")
    counts = {"paddle.sign": 2, "paddle.Tensor.sign": 2, "mismatch": 3, "pass relu": 1, "paddle.nn.*": 1, "*.s??": 2}
    for search, count in (counts | {"paddle.s*": 4, passing[:4]: 1, passing[:8]: 1, group[:6]: 1}).items():
        page.evaluate("search => location.hash = new URLSearchParams({ search })", search)
        expect(page.locator("#search")).to_have_value(search)
        expect(page.locator("#matching")).to_have_text(f"{count} of 50 cases")


def test_an_open_group_has_an_address_and_back_stays_in_the_report(visit):
    page = visit(OUTCOMES)
    group = page.locator(".group", has_text="paddle.exp")
    page.click("#cases .more")
    group.locator("summary").click()
    address = page.url
    page.set_viewport_size(NARROW)
    until(lambda: int(page.locator("#errors canvas").get_attribute("width")) < 380)
    expect(page.locator(".case")).to_have_count(47)
    group.get_by_text("Show its cases").click()
    expect(page.locator(".case")).to_have_count(3)
    page.go_back()
    expect(page.locator(".case")).to_have_count(47)
    expect(page.locator(".group[open] b")).to_have_text(["paddle.exp"])
    page.go_back()
    expect(page.locator(".group[open]")).to_have_count(0)
    page.goto("about:blank")
    page.goto(address)
    expect(group.locator(".command").first).to_be_in_viewport()


def test_the_keyboard_reaches_everything_and_keeps_its_place(visit):
    page = visit(OUTCOMES)
    page.set_viewport_size({"width": 1000, "height": 400})

    def go(target, key="Tab"):
        for _ in range(80):
            page.keyboard.press(key)
            seen, arrived = page.evaluate(FOCUS, target)
            assert seen, f"the focus is lost or hidden on the way to {target}"
            if arrived:
                page.keyboard.press("Enter")
                assert page.evaluate(FOCUS, target)[0], f"the focus is lost or hidden after {target}"
                return
        pytest.fail(f"the keyboard does not reach {target}")

    go("#verdicts [name=crash]")
    go("#clear", "Shift+Tab")
    expect(page.locator("#clear")).to_be_focused()
    go(".group summary")
    go(".copy")
    assert copied(page) == f"apitest run '{line('sin')}'"
    go(".cases")
    expect(page.locator("#cases h2")).to_be_focused()
    go("#clear", "Shift+Tab")
    go("#jumps [value='#families']")
    go("#families [name=unary]")
    expect(page.locator("#families [name=unary]")).to_be_focused()
    page.focus(".case:last-child a")
    go("#cases .more")
    expect(page.locator(".case a").nth(30)).to_be_focused()
    go(".case:nth-child(24) .copy", "Shift+Tab")


def test_the_report_reads_whole_on_a_phone(visit, desk):
    desk.store("old", OUTCOMES | {line("sum"): PASS})
    long = Outcome(Verdict.ERROR, "subject.forward", "RuntimeError: " + "phi::a_long_name" * 12, output="x" * 300)
    page = visit(OUTCOMES | {line("nn.functional.adaptive_log_softmax_with_loss"): long}, "--baseline", "old")
    page.click("#verdicts [name=pass]")
    page.click("#verdicts [name=error]")
    page.click("#verdicts [name=unsupported]")
    page.click("#verdicts [name=crash]")
    page.evaluate("for (const part of document.querySelectorAll('details')) part.open = true")
    page.set_viewport_size(NARROW)
    assert_readable_on_a_phone(page)


def test_the_page_holds_no_secret(visit):
    said = "bad flag hunter2hunter2 at https://ann:pw0rd@example.org/a?X-Amz-Signature=s1gned&page=2"
    outcomes = {line("abs"): Outcome(Verdict.ERROR, "subject.forward", said, output=said)}
    page = visit(outcomes, env={"FLAGS_token": "hunter2hunter2", "FLAGS_on": "1"})
    shown = page.content()
    assert "page=2" in shown and not any(secret in shown for secret in ("hunter2", "pw0rd", "s1gned"))
    page.click(".case .copy")
    assert copied(page).endswith(""" --env FLAGS_token="${FLAGS_token:?}" --env FLAGS_on=1""")


def test_a_copied_command_shows_the_fault_in_an_empty_home(visit, site, tmp_path_factory):
    # Only the run's plugin makes it fail, and its quotes must survive the shell.
    faulty = Fault.WRONG.line().replace('"', "'")
    site("run", faulty, "--name", "run", "--plugin", "faults", "--seed", "7", "--no-backward", code=1)
    page = visit(None)
    page.click(".case .copy")
    command = copied(page)
    page.click(".group summary")
    assert page.locator(".command pre").all_inner_texts() == [command, command.replace(" run ", " repro ", 1)]

    elsewhere = Site(tmp_path_factory.mktemp("elsewhere"))
    env = elsewhere.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(f"{command} --name run", shell=True, env=env, cwd=elsewhere.folder, capture_output=True)
    assert done.returncode == 1, done
    ours, theirs = (each.results("run")[faulty] for each in (site, elsewhere))
    assert (theirs["verdict"], theirs["message"], theirs["group"]) == ("mismatch", ours["message"], ours["group"])
