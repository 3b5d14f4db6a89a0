from xml.etree import ElementTree

from apitest.core.verdicts import Outcome, Verdict
from tests.support.stored import NO_KERNEL, PASS, WRONG, line

MARKUP = "]]></failure> & \"quoted\" 'too'"


def test_each_case_is_a_test_and_the_totals_count_them(desk):
    desk.store("run", {line("abs", 1): PASS, line("abs", 2): PASS, line("exp"): WRONG, line("tan"): NO_KERNEL})
    desk("report", "run", "--junit", "j.xml")
    suite = ElementTree.fromstring(desk.read("j.xml")).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped", "errors")] == ["4", "1", "1", "0"]
    assert [(case.get("classname"), [mark.tag for mark in case]) for case in suite.iter("testcase")] == [
        ("paddle.abs", []),
        ("paddle.abs", []),
        ("paddle.exp", ["failure"]),
        ("paddle.tan", ["skipped"]),
    ]


def test_markup_and_control_characters_stay_text(desk):
    text = f"{MARKUP} \x01\x1b\uffff"
    desk.store("run", {f"paddle.abs({text}": Outcome(Verdict.CRASH, "subject.forward", text, output=text)})
    desk("report", "run", "--junit", "j.xml")
    (case,) = ElementTree.fromstring(desk.read("j.xml")).iter("testcase")
    for shown in (case.get("name"), case[0].get("message"), case[0].text, case[1].text):
        assert f"{MARKUP} \\x01\\x1b" in shown
