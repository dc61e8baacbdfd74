"""Serves a copy of `tree`, and opens it in headless Chromium. IRLOOM names the command, and CHROMIUM the browser."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

HERE = Path(__file__).parent
IRLOOM = Path(os.environ.get("IRLOOM", HERE.parents[3] / "target/debug/irloom")).resolve()
SCREENSHOTS = HERE.parents[3] / "target/screenshots"

# A debug build on a busy machine is slow, and speed is not judged here.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("served") / "squares"
    shutil.copytree(HERE / "tree", root)
    return root


@pytest.fixture(scope="session")
def irloom(root):
    return lambda *words: subprocess.run([IRLOOM, *words], cwd=root, check=True)


@pytest.fixture(scope="session")
def address(root, tmp_path_factory):
    environment = os.environ | {"IRLOOM_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    command = [IRLOOM, "serve", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install Chromium, or name it in CHROMIUM"
    # The one name that resolves stands for a site that points at this machine.
    rules = "--host-resolver-rules=MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--disable-quic", "--no-proxy-server"])


@pytest.fixture
def page(browser, address):
    """A page on which any error of a script, dialog or breach of the content security policy fails the test."""
    with browser.new_context(base_url=address, viewport={"width": 1280, "height": 720}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
        assert not faults


@pytest.fixture
def photograph(page):
    """Saves the page in both colour schemes, for people to look at."""

    def save(name):
        for scheme in ["dark", "light"]:
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=SCREENSHOTS / f"{name}-{scheme}.png")

    return save
