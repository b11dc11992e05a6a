"""The JSON report against its published schema."""

import json
import unittest
from typing import Any

import jsonschema
from reading import AWKWARD, EXAMPLES, SOURCE, baseline, made, report, saved

SCHEMA = json.loads((SOURCE / "analyzer/report/report.schema.json").read_text())


def closed(schema: Any) -> Any:
    """The schema allows for later versions; this one must write the fields that it lists, and no others."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    if "properties" in schema:
        result.update(additionalProperties=False, required=list(schema["properties"]))
    return result


def checked(text: str) -> Any:
    document = json.loads(text)
    jsonschema.Draft202012Validator(closed(SCHEMA)).validate(document)
    return document


class Schema(unittest.TestCase):
    def test_the_schema_is_one_and_refuses_wrong_reports(self) -> None:
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        for field, value in ("severity", "fatal"), ("line", "2"), ("fingerprint", "12"), ("first_thread", {}):
            document = checked(report("json", made("store")))
            document["findings"][0][field] = value
            self.assertFalse(jsonschema.Draft202012Validator(SCHEMA).is_valid(document), field)

    def test_every_shipped_trace_fits(self) -> None:
        traces = [*EXAMPLES.glob("*.wtrace"), SOURCE / "tests/format/version1.wtrace"]
        kinds = {finding["kind"] for trace in traces for finding in checked(report("json", trace))["findings"]}
        self.assertGreater(len(kinds), 15)

    def test_troubled_runs_fit_and_name_their_problem(self) -> None:
        for name, problem in ("empty", "no kernel"), ("cut_off", "incomplete"), ("failed", "signal 11"):
            self.assertIn(problem, checked(report("json", made(name)))["problems"][0])

    def test_a_finding_names_its_test_and_range_in_every_format(self) -> None:
        trace = made("ranges")
        finding = checked(report("json", trace))["findings"][0]
        self.assertEqual((finding["test"], finding["range"]), ("a.py::test_bad[<1>]", "forward"))
        self.assertIn("  test     a.py::test_bad[<1>]\n  range    forward\n", report("text", trace))
        self.assertIn("<dd>a.py::test_bad[&lt;1&gt;]</dd>", report("html", trace))
        message = json.loads(report("sarif", trace))["runs"][0]["results"][0]["message"]["text"]
        self.assertRegex(message, r"\ntest: a.py::test_bad.*\nrange: forward")
        outside = checked(report("json", made("store")))["findings"][0]
        self.assertEqual((outside["test"], outside["range"]), (None, None))

    def test_baselines_ignores_and_ranks_fit(self) -> None:
        known = baseline("store_and_shift")
        rules = saved("rules", "ignore hang\nnever odd in scale: gid == 1")
        document = checked(report("json", made("rank_3"), made("library"), "--baseline", known, "--rules", rules))
        self.assertEqual(len(document["baseline"]["fixed"]), 1)
        self.assertEqual(document["ignores"][0]["rule"], "ignore hang")
        self.assertEqual({finding["baseline"] for finding in document["findings"]}, {"known", "new"})

    def test_names_stay_text(self) -> None:
        finding = checked(report("json", made("awkward")))["findings"][0]
        self.assertEqual(finding["kernel"], f"k{AWKWARD}\x1b[2J\ufffd\uffff(float*, int)")


if __name__ == "__main__":
    unittest.main()
