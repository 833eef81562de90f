"""Edits and approves a draft as its owner would, at a phone's width and with scripts off.

usage: drive_page.py SIGN_IN_LINK en|zh
"""

import shutil
import sys
import tomllib
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

link, language = sys.argv[1:]
MESSAGES = tomllib.loads((Path(__file__).parent.parent / "src/text/messages.toml").read_text())
IN_LANGUAGE = {
    message["en"]: message[language] for section in MESSAGES.values() for message in section.values()
}
WIDTH = 390


def press(place, english, role="button"):
    place.get_by_role(role, name=IN_LANGUAGE[english], exact=True).first.click()
    check(page)


def check(page):
    """Nothing is wider than the screen, and a Chinese page has no English control."""
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH, page.url
    if language == "zh":
        for words in page.locator("button, summary, .button").all_text_contents():
            assert not words.isascii(), words


def wait_for_revision(number):
    expect(page.get_by_text(f"1@{number} · {IN_LANGUAGE['open']}")).to_be_visible(timeout=60_000)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(java_script_enabled=False, viewport={"width": WIDTH, "height": 800})
    page.goto(link)
    page.get_by_label(IN_LANGUAGE["This is my own browser"]).check()
    press(page, "Sign in")
    page.get_by_role("link", name="weekly").click()

    press(page.locator("section", has_text="Plover"), "Drop")
    page.get_by_label(IN_LANGUAGE["Words or a link"]).fill("chess league")
    press(page, "Find")
    press(page, "Add")
    wait_for_revision(3)
    press(page.locator("section", has_text="Avocet"), "Move up")

    press(page, "Other reports", "link")
    for closed in page.locator("details:not([open]) summary").all()[::-1]:
        closed.click()
    press(page.locator(".row", has_text="Fishing boats"), "Add")
    wait_for_revision(5)
    press(page.locator("section", has_text="Dunlin"), "Drop")
    press(page, "Undo")

    page.get_by_text(IN_LANGUAGE["Add a note"]).click()
    page.get_by_label(IN_LANGUAGE["Your note to readers"]).fill("From the browser")
    press(page, "Save the note")
    page.locator("summary", has_text="weekly").click()
    page.get_by_label(IN_LANGUAGE["Subject"], exact=True).fill("From a phone")
    press(page, "Save the subject")

    press(page, "History", "link")
    expect(page.get_by_text("From the browser")).to_be_visible()
    page.go_back()
    press(page, "Preview", "link")
    expect(page.frame_locator("iframe").get_by_text("From the browser")).to_be_visible()
    page.go_back()

    press(page, "Approve and send")
    wait_for_revision(9)
    page.get_by_label(IN_LANGUAGE["I have read this revision"]).check()
    page.get_by_role("button", name=IN_LANGUAGE["Approve and send"]).click()
    expect(page.get_by_text(IN_LANGUAGE["sent"], exact=True)).to_have_count(3, timeout=60_000)
    browser.close()
