"""The page, in Chromium."""

import csv
import io
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from cli.serving import serving
from convene.records import Author, Record
from convene.v1 import convene_pb2 as pb
from etl.demo import TASK
from etl.ingest import ingest
from server.service.access import Access

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(browser, addresses):
    """Fails the test if a script fails, the page's policy blocks anything, or it asks another host."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        page.goto(addresses.web)
        yield page
        assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def ask(page, task=TASK, size=3):
    page.get_by_label("Task").fill(task)
    page.get_by_label("Members", exact=True).fill(str(size))
    press(page, "Find teams")
    return members(page)


def members(page):
    return page.locator(".members .link").all_text_contents()


def names(team):
    return [member.name for member in team.members]


def add(institute, client, records):
    ingest(institute.database, institute.library.settings, records)
    institute.library.sync()
    client.get_status()


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def test_it_shows_the_services_teams_with_their_graph_and_coverage(page, client):
    teams = client.form_team(pb.FormTeamRequest(task=TASK, size=3)).teams
    assert ask(page) == names(teams[0])

    page.locator(".option").nth(1).click()
    team = teams[1]
    assert members(page) == names(team)
    assert page.locator(".graph .tie").count() == sum(tie.papers > 0 for one in team.members for tie in one.ties) / 2
    assert page.locator("tbody th").all_text_contents() == [cover.aspect for cover in team.covers]
    assert page.locator("tbody .mark:not(.none)").count() == sum(len(cover.members) for cover in team.covers)

    press(page, "Export")
    assert [row["name"] for row in csv.DictReader(io.StringIO(saved(page, "CSV")))] == names(team)
    assert json.loads(saved(page, "JSON"))["team"]["cypher"] == team.cypher


def test_pin_ban_and_replace(page):
    first, _, last = ask(page)
    press(page, f"Pin {last}")
    press(page, f"Ban {first}")
    assert last in members(page) and first not in members(page)

    staying = set(members(page)) - {last}
    press(page, f"Replace {last}")
    substitute = page.locator("#drawer strong").first.text_content()
    press(page, f"Choose {substitute}")
    assert set(members(page)) == {*staying, substitute}
    assert substitute != first
    expect(page.get_by_role("button", name=f"Remove {last}")).to_have_count(0)


def test_an_applicant_who_is_typed_but_not_confirmed_still_counts(page):
    leader = ask(page)[0]
    page.get_by_label("Independent of").fill("Nobody Knownhere")
    press(page, "Find teams")
    expect(page.locator("#brief .fault")).to_contain_text("Nobody Knownhere")

    page.get_by_label("Independent of").fill(leader)
    assert leader not in ask(page)
    press(page, "Conflicts")
    expect(page.locator("#drawer")).to_contain_text("No conflict with the applicants")


def test_a_pasted_column_becomes_people_and_an_ambiguous_name_is_asked_about(page, institute, client):
    namesakes = [Author("Sam Twice", f"sam-{number}", orgs=[f"Lab {number} University"]) for number in (1, 2)]
    add(institute, client, [Record(sam.id, [sam], "Wombats") for sam in namesakes])
    paste = """(input, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text", text);
        input.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
    }"""
    page.get_by_label("Independent of").evaluate(paste, "demo-001\r\nSam Twice\r\ndemo-002\r\n")
    page.get_by_label("Independent of").press("Enter")
    page.get_by_role("button", name="sam-2").click()

    field = page.locator("[name='constraints.independentOf']")
    expect(field.locator("li")).to_have_count(3)
    assert field.evaluate("(field) => field.value") == ["demo-001", "sam-2", "demo-002"]


def test_an_impasse_is_explained_and_a_remedy_is_one_click(page):
    page.get_by_text("More constraints").click()
    page.get_by_label("Only from").fill("Examplia Water Institute")
    page.get_by_label("Most from any one").fill("1")
    assert ask(page) == []
    page.locator(".remedies button").first.click()
    expect(page.locator(".members")).to_be_visible()


def test_conflicts_between_any_people(page, client):
    person = client.get_expert(pb.GetExpertRequest(id="demo-001"))
    colleague = person.ties[0].person
    expected = client.check_conflicts(pb.CheckConflictsRequest(applicants=[person.id], people=[colleague.id])).conflicts
    page.get_by_role("link", name="Check conflicts").click()
    page.get_by_label("Applicants").fill(person.name)
    page.get_by_label("Reviewers").fill(f"{colleague.name}; demo-149")
    press(page, "Check conflicts")

    rows = list(csv.DictReader(io.StringIO(saved(page, "Export CSV"))))
    assert expected
    assert [row["evidence"] for row in rows if row["person"] == colleague.name] == [one.description for one in expected]
    assert "demo-149" in {row["person id"] for row in rows}


def test_by_keyboard_on_a_narrow_screen(page):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"The Tab key does not reach {selector}")

    page.set_viewport_size({"width": 340, "height": 700})
    tab_to("textarea")
    page.keyboard.insert_text(TASK)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".option").first).to_be_in_viewport()
    tab_to("[data-key^=Pin]")
    page.keyboard.press("Enter")
    expect(page.locator("[data-key^=Pin][aria-pressed=true]")).to_be_focused()
    tab_to(".graph .node")
    page.keyboard.press("Enter")
    expect(page.locator("#drawer")).to_contain_text("Why on this team")
    page.keyboard.press("Escape")
    expect(page.locator(".graph .node").first).to_be_focused()
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 340


def test_names_and_titles_stay_text(page, institute, client):
    name, title = '=1+1 <b>"Quokka"</b>', "<i>Quokka</i> husbandry & <img src=x>"
    add(institute, client, [Record("q", [Author(name, "q1")], title)])

    assert ask(page, "quokka husbandry", size=1) == [name]
    expect(page.locator("cite")).to_have_text(title)
    press(page, "Export")
    assert next(csv.DictReader(io.StringIO(saved(page, "CSV"))))["name"] == f"'{name}"


def test_it_asks_for_the_token(page, institute):
    token = "reader-token-0123456789"
    with serving(institute, Access(reader_token=token)) as guarded:
        page.goto(guarded.web)
        page.get_by_label("Access token").fill("wrong")
        press(page, "Continue")
        expect(page.get_by_text("not accepted")).to_be_visible()
        page.get_by_label("Access token").fill(token)
        press(page, "Continue")
        expect(page.locator("#network")).to_contain_text("people")
        assert len(ask(page)) == 3
    press(page, "Find teams")
    expect(page.locator("#teams-answer")).to_contain_text("does not answer")


def test_another_site_can_neither_read_nor_ask(page, addresses, caplog):
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    attempt = """(url) => Promise.all([
        fetch(url, {method: "POST", body: "{}", headers: {"Content-Type": "application/json"}}),
        fetch(url, {method: "POST", body: "{}"}),
    ].map((sent) => sent.then((response) => response.status, () => "blocked")))"""
    url = f"{addresses.web}/convene.v1.DirectoryService/GetStatus"
    assert page.evaluate(attempt, url) == [200, 400]

    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}")
        with caplog.at_level("INFO", "convene.service"):
            assert page.evaluate(attempt, url) == ["blocked", "blocked"]
        site.shutdown()
    assert "GetStatus" not in caplog.text
