"""The HTML report in headless Chromium. WARPTRACE_SCREENSHOTS names a folder for pictures of the pages."""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

from reading import AWKWARD, EXAMPLES, SCRATCH, made, report, saved

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SKIPPED = 77
# No name resolves, so the browser's own services reach nothing. Its sandbox does not start as root.
FLAGS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars"]
FLAGS += ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Browser:
    """One tab, driven by the DevTools protocol over descriptors 3 and 4."""

    def __init__(self, program: str) -> None:
        command = [program, *FLAGS, "--remote-debugging-pipe", f"--user-data-dir={SCRATCH / 'profile'}"]
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(shell + command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.numbers = itertools.count(1)
        self.unread = b""
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in "Page", "Network", "Log":
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        request = {"id": next(self.numbers), "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (answer := self.receive()).get("id") != request["id"]:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def heard(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def value(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def show(self, trace: Path, scheme: str = "light", width: int = 1280) -> None:
        """Fails if the page asks for anything, or the browser objects to anything in it."""
        name = f"{trace.stem}-{scheme}-{width}"
        address = saved(f"{name}.html", report("html", trace)).as_uri()
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=address)
        while not self.heard("Page.loadEventFired"):
            self.receive()
        if folder := os.environ.get("WARPTRACE_SCREENSHOTS"):
            picture = self.call("Page.captureScreenshot", captureBeyondViewport=True)
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(picture["data"]))
        assert [request["request"]["url"] for request in self.heard("Network.requestWillBeSent")] == [address]
        assert not self.heard("Log.entryAdded"), self.heard("Log.entryAdded")

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()


def luminance(colour: str) -> float:
    """Of "rgb(1, 2, 3)", as WCAG defines it, with the usual power law for sRGB."""
    levels = [int(level) / 255 for level in re.findall(r"\d+", colour)]
    return float(sum(weight * level**2.2 for weight, level in zip((0.2126, 0.7152, 0.0722), levels, strict=True)))


class InChromium(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        assert BROWSER
        cls.browser = Browser(BROWSER)
        cls.addClassCleanup(cls.browser.close)

    def style(self, selector: str, name: str) -> str:
        return str(self.browser.value(f"getComputedStyle(document.querySelector('{selector}')).{name}"))

    def box(self, selector: str) -> Any:
        return self.browser.value(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")

    def test_an_images_last_row_is_drawn_along_the_bottom(self) -> None:
        self.browser.show(EXAMPLES / "stencil_halo_off_by_one.wtrace")
        for picture, shade, rows in (".maps > figure", 1, 25), (".blocks", 4, 8):
            sound, failing = self.box(f"{picture} .share0"), self.box(f"{picture} .share{shade}")
            self.assertEqual((failing["left"], failing["right"]), (sound["left"], sound["right"]))
            self.assertAlmostEqual(failing["top"], sound["bottom"], places=2)
            self.assertAlmostEqual(sound["height"] / failing["height"], rows - 1, places=2)
            self.assertGreater(failing["width"], 200)

    def test_text_is_legible_in_light_and_dark(self) -> None:
        for scheme in "light", "dark":
            self.browser.show(EXAMPLES / "reduce_missing_barrier.wtrace", scheme)
            card = luminance(self.style(".finding", "backgroundColor"))
            self.assertEqual(card > 0.5, scheme == "light")
            for selector in "h1", "h3", "dt", ".badge":
                darker, lighter = sorted((card, luminance(self.style(selector, "color"))))
                self.assertGreater((lighter + 0.05) / (darker + 0.05), 4.5, selector)

    def test_it_fits_a_phone_and_a_card_folds(self) -> None:
        self.browser.show(EXAMPLES / "stencil_halo_off_by_one.wtrace", width=390)
        self.assertLessEqual(self.browser.value("document.documentElement.scrollWidth"), 390)
        unfolded = self.box(".finding")["height"]
        self.browser.value("document.querySelector('summary').click()")
        self.assertLess(self.box(".finding")["height"], unfolded / 3)

    def test_a_million_threads_are_a_few_elements(self) -> None:
        self.browser.show(made("million"), "dark")
        self.assertLess(self.browser.value("document.querySelectorAll('*').length"), 500)
        picture = self.box("figure g")
        self.assertAlmostEqual(picture["width"] / picture["height"], 1, places=1)

    def test_names_stay_text_and_the_policy_refuses_scripts(self) -> None:
        self.browser.show(made("awkward"))
        self.assertIn(AWKWARD, self.browser.value("document.body.innerText"))
        self.assertEqual(self.browser.value("document.scripts.length"), 0)
        self.browser.value("document.body.append(Object.assign(document.createElement('script'), {text: 'mark = 1'}))")
        self.assertEqual(self.browser.value("typeof mark"), "undefined")


if __name__ == "__main__":
    if not BROWSER:
        print("skipped: this needs Chromium")
        sys.exit(SKIPPED)
    unittest.main()
