"""Signs in with the given link, drops an entry, adds a note and approves, as an owner would."""

import shutil
import sys

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(java_script_enabled=False, viewport={"width": 390, "height": 800})
    page.goto(sys.argv[1])
    page.get_by_label("This is my own browser").check()
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="weekly").click()

    page.get_by_text("swap or drop this entry").first.click()
    page.get_by_role("button", name="Drop this entry").click()
    page.get_by_text("Add a note").click()
    page.get_by_label("Your note to readers").fill("From the browser")
    page.get_by_role("button", name="Save the note").click()
    expect(page.get_by_text("Draft 1@3")).to_be_visible()

    page.get_by_role("button", name="Approve and send").click()
    expect(page.get_by_text("1@3 · open")).to_be_visible()
    page.get_by_label("I have read this revision").check()
    page.get_by_role("button", name="Approve and send").click()
    expect(page.get_by_text("1@3 · approved")).to_be_visible()
    browser.close()
