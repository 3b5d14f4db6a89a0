"""Who may read the pages and change bugs, and what becomes of users' text. Every server here is the test's own."""

import socket
import threading

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from apitest.bugs import editing, ledger
from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome, Verdict
from apitest.web.server import make_app
from tests.support.browser import assert_readable_on_a_phone, chromium
from tests.support.stored import CRASH, WRONG, line

OURS = {"Sec-Fetch-Site": "same-origin"}


@pytest.fixture(scope="module")
def browser():
    with chromium("--host-resolver-rules=MAP other.test 127.0.0.1", "--no-proxy-server") as context:
        yield context


@pytest.fixture
def serve(browser):
    servers = []

    def start(app):
        servers.append(make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return f"http://127.0.0.1:{servers[-1].port}"

    yield start
    for page in browser.pages:
        page.close()
    for server in servers:
        server.shutdown()


def fields(desk, bug=1):
    with desk.database.read() as conn:
        return editing.shown(ledger.detail(conn, bug).bug)


def test_two_people_who_change_one_bug_lose_nothing(browser, serve, app, record, desk):
    record("run", {line("exp"): WRONG, line("sin"): CRASH})
    address, (ann, bob, eve) = serve(app), (browser.new_page() for _ in range(3))
    for page in (ann, bob, eve):
        page.goto(f"{address}/bugs/1")
    ann.get_by_label("Owner").fill("ann")
    bob.get_by_label("State").select_option("accepted")
    eve.get_by_label("Owner").fill("eve")
    for page in (ann, bob, eve):
        with page.expect_navigation():
            page.get_by_text("Save", exact=True).click()
    assert (fields(desk)["owner"], fields(desk)["state"]) == ("ann", "accepted")
    expect(eve.locator(".problem")).to_contain_text("was changed to 'ann' meanwhile")
    expect(eve.get_by_label("Owner")).to_have_value("eve")

    ann.get_by_label("The number of another bug").fill("2")
    ann.keyboard.press("Enter")
    expect(ann.locator(".group")).to_have_count(2)
    ann.get_by_text("Undo the merge of #2").click()
    ann.wait_for_url("**/bugs/2")


def test_titles_lines_and_links_stay_text(browser, serve, app, record, desk):
    text = """"'></title></pre><img src=x onerror=alert(1)>{{7*7}}"""
    record("run", {f"paddle.abs({text}": Outcome(Verdict.CRASH, "subject", text, output=text)})
    given = {"title": text, "owner": text, "link": 'https://example.org/"><img/src=x>?token=t0ken'}
    client = app.test_client()
    assert client.post("/bugs/1", data=given, headers=OURS).status_code == 303
    assert client.post("/bugs/1", data={"link": "javascript:alert(1)"}, headers=OURS).status_code == 400
    address, page = serve(app), browser.new_page()
    for path in ("/runs/run", "/bugs", "/apis/paddle.abs", "/bugs/1"):
        page.goto(address + path)
        assert page.locator("img").count() == 0 and text in page.locator("main").text_content()
        assert_readable_on_a_phone(page)
    assert page.locator("#link").get_attribute("href") == given["link"].replace("t0ken", "***")
    page.get_by_label("Owner").fill("ann")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert fields(desk).items() >= (given | {"owner": "ann"}).items()


def test_another_site_can_neither_change_a_bug_nor_read_by_its_own_name(browser, serve, app, record, desk):
    record("run", {line("exp"): WRONG})
    address, page = serve(app), browser.new_page()
    form = f'<form method="post" action="{address}/bugs/1"><button name="owner" value="mallory">Go</button></form>'
    other = serve(lambda _, start: start("200 OK", [("Content-Type", "text/html")]) and [form.encode()])
    # Another port of this machine is another site too.
    for origin in (other, other.replace("127.0.0.1", "other.test")):
        page.goto(origin)
        with page.expect_navigation() as answer:
            page.click("button")
        assert answer.value.status == 403
    assert page.goto(address.replace("127.0.0.1", "other.test") + "/bugs").status == 403
    for headers in ({}, {"Origin": "null"}, {"Origin": "http://localhost:1"}):
        assert app.test_client().post("/bugs/1", data={"owner": "mallory"}, headers=headers).status_code == 403
    assert fields(desk)["owner"] == ""
    for host, status in (("[::1]:8555", 200), ("localhost", 200), ("127.0.0.1.other.test", 403), ("[", 403)):
        assert app.test_client().get("/", headers={"Host": host}).status_code == status


def test_a_login_guards_every_page_under_any_name(browser, serve, record, desk):
    record("run", {line("exp"): WRONG})
    app = make_app(Settings(web_auth="ann:pä:ss"), desk.database)
    for path in ("/", "/bugs/1", "/static/live.js", "/nope"):
        for login in (None, ("ann", "pä"), ("", "")):
            assert app.test_client().get(path, auth=login).status_code == 401

    # Plain HTTP to another name: the browser sends no Sec-Fetch-Site, and has no navigator.clipboard.
    address, page = serve(app), browser.new_page()
    page.goto(address.replace("127.0.0.1", "ann:p%C3%A4%3Ass@other.test") + "/bugs/1")
    page.get_by_label("Owner").fill("bob")
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("owner: none -> bob by ann")
    page.locator(".copy").first.click()
    page.get_by_role("status").filter(has_text="Copied").wait_for(state="attached")
    page.goto(f"{address}/healthcheck")
    assert page.evaluate("navigator.clipboard.readText()") == f"apitest run '{line('exp')}'"


def test_the_server_refuses_to_start_unguarded_or_on_a_taken_port(desk, monkeypatch):
    assert "need a login" in desk("web", "--address", "0.0.0.0", code=2).err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen" in desk("web", "--port", taken.getsockname()[1], code=2).err
    monkeypatch.setenv("APITEST_WEB_AUTH", "ann:")
    assert "USER:PASSWORD" in desk("web", code=2).err
