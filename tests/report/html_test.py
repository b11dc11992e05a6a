"""HTML reports, read back with html5lib, which refuses any parse error."""

import unittest
from pathlib import Path
from typing import Any

import html5lib
from reading import (
    AWKWARD_SHOWN,
    EXAMPLES,
    baseline,
    faulty_examples,
    made,
    report,
    saved,
)


def page(*arguments: str | Path, most_bytes: int = 30_000) -> Any:
    text = report("html", *arguments)
    assert len(text) <= most_bytes, len(text)
    root = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(text)
    for element in root.iter():
        assert element.tag not in ("script", "img", "iframe") and "src" not in element.attrib
        assert element.get("href", "#").startswith(("#", "data:"))
    return root


def texts(root: Any, path: str) -> list[str]:
    return ["".join(element.itertext()).strip() for element in root.iterfind(path)]


class Html(unittest.TestCase):
    def test_a_finding_has_its_threads_source_and_sass(self) -> None:
        root = page(EXAMPLES / "missing_tail_guard.wtrace")
        self.assertEqual(texts(root, ".//h1"), ["1 error"])
        self.assertEqual(texts(root, ".//p[@class='why']/code"), ["gid >= 50021"])
        self.assertEqual(texts(root, ".//figcaption"), ["Blocks of the grid 1 of 196", "Threads of block 195"])
        self.assertEqual(texts(root, ".//h4"), ["examples/faults/missing_tail_guard.cu:12"])
        source, sass = texts(root, ".//span[@class='here']")
        self.assertRegex(source, r"^12 +samples\[i\] = ")
        self.assertIn("STG.E", sass)

    def test_a_race_shows_both_sides(self) -> None:
        headings = texts(page(EXAMPLES / "reduce_missing_barrier.wtrace"), ".//h4")
        self.assertTrue(headings[1].startswith("The other side: examples/"), headings)

    def test_the_heading_is_clean_only_if_the_run_is(self) -> None:
        headings = {
            "clean": "No errors or warnings",
            "warning": "1 warning",
            "empty": "Nothing was checked",
            "cut_off": "Not all was checked",
            "failed": "The program failed",
        }
        for name, heading in headings.items():
            root = page(made(name))
            self.assertEqual(texts(root, ".//h1"), [heading])
            self.assertEqual(root.find(".//header").get("class") == "clean", name == "clean")

    def test_it_says_what_was_not_checked(self) -> None:
        remarks = " ".join(texts(page(made("unrecorded"), "--checks", "oob-*"), ".//section[@id='not-checked']/p"))
        self.assertIn("launch 1 (shift), which ran without being recorded", remarks)
        self.assertIn("but oob-*", remarks)

    def test_new_known_fixed_and_ignored_are_apart(self) -> None:
        rules = saved("rules", "ignore hang")
        root = page(made("load_and_shift"), "--baseline", baseline("store_and_shift"), "--rules", rules)
        for section, text in ("findings", "cu:3"), ("known", "cu:5"), ("fixed", "cu:2"), ("ignored", "hides nothing"):
            self.assertIn(text, texts(root, f".//section[@id='{section}']")[0])

    def test_a_million_threads_and_a_flood_stay_small(self) -> None:
        root = page(made("million"), most_bytes=60_000)
        self.assertIn("of 1,048,576 threads", texts(root, ".//h3")[0])
        root = page(made("flood"), most_bytes=200_000)
        self.assertEqual(texts(root, ".//p[@class='more']"), ["And 4,880 more, which --all shows."])

    def test_names_stay_text(self) -> None:
        root = page(made("awkward"))
        self.assertIn("// " + AWKWARD_SHOWN, texts(root, ".//span[@class='here']")[0])
        self.assertIn(f"k{AWKWARD_SHOWN}(float*, int)", texts(root, ".//dd/code"))
        self.assertTrue(texts(root, ".//title")[0].startswith("=1+1<b>: 1 error"))

    def test_the_faulty_examples_make_one_page(self) -> None:
        root = page(*faulty_examples(), "--all", most_bytes=500_000)
        self.assertGreater(len(root.findall(".//details")), 30)


if __name__ == "__main__":
    unittest.main()
