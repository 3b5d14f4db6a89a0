"""The HTML report, in a real browser that has no network."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from apitest.core.verdicts import Outcome, Verdict
from apitest.reports import page as report
from tests.support.stored import BUILD, CRASH, NO_KERNEL, PASS, RAISED, WRONG, line

OUTCOMES = {
    **{line("abs", size): PASS for size in range(1, 41)},
    **{line("exp", size): WRONG for size in (9, 2, 5)},
    line("sum"): RAISED,
    line("mean"): replace(PASS, details={"error": 1e-7, "allowance": 1e-5}),
    line("sin"): CRASH,
    line("tan"): NO_KERNEL,
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need `chromium` on the PATH"
    with sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=program)
        yield launched.new_context(offline=True)
        launched.close()


@pytest.fixture
def visit(desk, browser, monkeypatch):
    monkeypatch.setattr(report, "_PART_CASES", 7)
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_report(outcomes, *options):
        desk.store("run", outcomes)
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
    expect(page.locator("#families tbody tr").first.locator("td")).to_have_text(["unary", "", "4", "1", "40"])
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
    expect(page.locator("#groups small")).to_have_text("1 failing, 2 excused, 1 not checked")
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
    for part in ("header", ".group summary", ".case code", ".case pre"):
        expect(page.locator(part).first).to_contain_text(text)


def test_an_empty_run_says_so(visit):
    expect(visit({}).locator("#conclusion")).to_contain_text("The run is empty")
