"""Chromium, and what every page must be like in it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

# Long enough for a busy machine.
expect.set_options(timeout=90_000)

NARROW = {"width": 380, "height": 700}

_LEAST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const light = (colours) => {
    for (const colour of ["white", ...colours]) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const linear = (value) => ((value /= 255) <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : []);
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const texts = [...document.querySelectorAll("body *")].filter((node) => node.checkVisibility() && hasText(node));
  return Math.min(...texts.map((node) => {
    const [paper, ink] = [light(behind(node)), light([...behind(node), getComputedStyle(node).color])];
    return Math.max(paper / ink, ink / paper);
  }));
}"""
_CUT_OFF = """() => [...document.querySelectorAll("html, body *:not(.unseen, input, select)")]
  .filter((node) => node.checkVisibility() && node.clientWidth && node.scrollWidth > node.clientWidth + 1)
  .map((node) => node.outerHTML.slice(0, 120))"""


@contextmanager
def chromium(*arguments, **options):
    program = shutil.which("chromium")
    assert program, "these tests need `chromium` on the PATH"
    with sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=program, args=arguments)
        context = launched.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        context.set_default_timeout(60_000)
        yield context
        launched.close()


def assert_readable_on_a_phone(page):
    """No text is cut off or pushes the page sideways, and all has a contrast of 4.5:1 by day and by night."""
    page.set_viewport_size(NARROW)
    assert page.evaluate(_CUT_OFF) == []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(_LEAST_CONTRAST) >= 4.5


def copied(page):
    page.get_by_role("status").filter(has_text="Copied").wait_for(state="attached")
    return page.evaluate("navigator.clipboard.readText()")
