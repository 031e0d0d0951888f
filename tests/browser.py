"""Opens pages in headless Chromium and reports what a reader would find broken."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

FAULTS = """() => [
  ...[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => 'image ' + i.alt),
  ...[...document.querySelectorAll('.math')].filter(m => !m.querySelector('.katex-html'))
    .map(m => 'untypeset ' + m.textContent),
  ...[...document.querySelectorAll('.katex-error, [style*="#cc0000"]')].map(m => m.outerHTML),
  ...[...document.querySelectorAll('.math.display')].filter(m => m.scrollWidth > m.clientWidth + 1)
    .map(m => 'formula too wide ' + m.textContent),
  ...[...document.fonts].filter(f => f.status == 'error').map(f => 'font ' + f.family),
  ...(document.documentElement.scrollWidth > innerWidth ? ['wider than the screen'] : []),
  ...(document.body.innerText.match(/\\b(nan|inf|None|undefined)\\b|<%|:::|```/g) ?? []),
]"""
CLIPPED_ON_PAPER = """() => [...document.querySelectorAll('table, figure')]
  .filter(each => each.getBoundingClientRect().right > innerWidth + 1).length"""


@contextmanager
def chromium():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if (program := next(found, None)) is None:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


def read(browser, path):
    """The page's text, after checking it offline on a phone and at the width of A4 paper."""
    page = browser.new_page(viewport={"width": 375, "height": 800}, offline=True)
    faults = []
    page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url))
    page.on("pageerror", faults.append)
    page.goto(path.as_uri())
    page.evaluate("document.fonts.ready")
    assert faults + page.evaluate(FAULTS) == [], path
    page.set_viewport_size({"width": 672, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(CLIPPED_ON_PAPER) == 0, path
    text = f"{page.title()}\n{page.inner_text('body')}".replace("\xa0", " ")
    page.close()
    return text
