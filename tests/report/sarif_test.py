"""SARIF reports, read into Microsoft's object model and held to what GitHub code scanning asks."""

import gzip
import json
import re
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import attr
import sarif_om
from reading import SCRATCH, SOURCE, baseline, faulty_examples, made, report, saved

# The model leaves the classes of its fields open.
CLASSES = {
    "artifactLocation": sarif_om.ArtifactLocation,
    "defaultConfiguration": sarif_om.ReportingConfiguration,
    "driver": sarif_om.ToolComponent,
    "invocations": sarif_om.Invocation,
    "logicalLocations": sarif_om.LogicalLocation,
    "message": sarif_om.Message,
    "physicalLocation": sarif_om.PhysicalLocation,
    "region": sarif_om.Region,
    "results": sarif_om.Result,
    "rules": sarif_om.ReportingDescriptor,
    "runs": sarif_om.Run,
    "tool": sarif_om.Tool,
    "toolExecutionNotifications": sarif_om.Notification,
    **dict.fromkeys(("locations", "relatedLocations"), sarif_om.Location),
    **dict.fromkeys(("shortDescription", "fullDescription", "help"), sarif_om.MultiformatMessageString),
}


def model(kind: Any, value: Any) -> Any:
    """Fails for a property that SARIF lacks, and for a missing one that it requires."""
    if kind is None:
        return value
    if isinstance(value, list):
        return [model(kind, item) for item in value]
    names = {field.metadata["schema_property_name"]: field.name for field in attr.fields(kind)}
    return kind(**{names[key]: model(CLASSES.get(key), item) for key, item in value.items()})


def run_of(*arguments: str | Path, folder: Path = SOURCE) -> Any:
    text = report("sarif", *arguments, folder=folder)
    assert len(gzip.compress(text.encode(), 1)) < 10_000_000
    log = model(sarif_om.SarifLog, json.loads(text))
    (run,) = log.runs
    assert log.version == "2.1.0"
    for result in run.results:
        assert run.tool.driver.rules[result.rule_index].id == result.rule_id
        assert len(result.locations) == 1 and where(result.locations[0])[1] >= 1
        links = re.findall(r"(?<!\\)\]\((.*?)\)", result.message.text)
        assert links == [str(place.id) for place in result.related_locations], result.message.text
    assert len({result.partial_fingerprints["primaryLocationLineHash"] for result in run.results}) == len(run.results)
    return run


def where(location: Any) -> tuple[str, int]:
    return location.physical_location.artifact_location.uri, location.physical_location.region.start_line


def first_uri(*arguments: str | Path, folder: Path) -> str:
    return where(run_of(*arguments, folder=folder).results[0].locations[0])[0]


class Sarif(unittest.TestCase):
    def test_a_result_has_its_line_and_related_places(self) -> None:
        first, second = run_of(made("three_in_scale"), "--source-root", "/src").results
        self.assertEqual((first.rule_id, first.level), ("oob-global", "error"))
        self.assertEqual(
            [where(result.locations[0]) for result in (first, second)], [("kernel.cu", 2), ("kernel.cu", 3)]
        )
        related = {place.message.text: where(place)[1] for place in first.related_locations}
        self.assertEqual(related, {"allocated": 52, "launched": 60, "resulting oob-global": 4})
        self.assertIn("threads: exactly those with  gid >= arg1", first.message.text)

    def test_every_rule_has_help(self) -> None:
        run = run_of(made("clean"))
        self.assertEqual(run.results, [])
        documented = re.findall(r"^\| \[`([a-z-]+)`\]", (SOURCE / "docs/findings.md").read_text(), re.MULTILINE)
        self.assertCountEqual([rule.id for rule in run.tool.driver.rules], documented)
        for rule in run.tool.driver.rules:
            for text in rule.short_description.text, rule.full_description.text, rule.help.text, rule.help.markdown:
                self.assertTrue(0 < len(text) <= 1024, rule.id)

    def test_examples_recorded_elsewhere_point_into_this_checkout(self) -> None:
        results = run_of(*faulty_examples()).results
        self.assertGreater(len(results), 30)
        for result in results:
            for location in result.locations + result.related_locations:
                uri, line = where(location)
                self.assertLessEqual(line, len((SOURCE / uri).read_text().splitlines()))

    def test_the_root_is_the_checkout_around_the_current_folder_or_the_named_one(self) -> None:
        saved("checkout/.git", "")
        saved("checkout/kernel.cu", "")
        saved("checkout/src/kernel.cu", "")
        build = saved("checkout/build/log", "").parent
        self.assertEqual(first_uri(made("store"), folder=build), "src/kernel.cu")
        self.assertEqual(first_uri(made("store"), "--source-root", "/other/../src/", folder=build), "kernel.cu")
        self.assertEqual(first_uri(made("store"), "--source-root", "checkout", folder=SCRATCH), "src/kernel.cu")
        self.assertEqual(first_uri(made("store"), "--source-root", "/sr", folder=SCRATCH), "file:///src/kernel.cu")

    def test_a_finding_outside_the_repository_shows_at_its_caller(self) -> None:
        stripped, inside = run_of(made("library"), "--source-root", "/src").results
        self.assertEqual(where(stripped.locations[0]), ("program", 1))
        self.assertIn("at: stripped+0x", stripped.message.text)
        self.assertEqual(where(inside.locations[0]), ("kernel.cu", 60))
        self.assertEqual(where(inside.related_locations[0]), ("file:///cuda/include/sort.h", 9))

    def test_names_stay_text(self) -> None:
        (result,) = run_of(made("awkward"), "--source-root", "/src").results
        uri = where(result.locations[0])[0]
        self.assertRegex(uri, r"^([\w./]|%[0-9A-F]{2})+$")
        self.assertEqual(unquote_to_bytes(uri), b"a b#%\xc3\xa9\xff/<i>]]>.cu")
        self.assertNotIn("\x1b", result.message.text)

    def test_braces_are_no_placeholders(self) -> None:
        rules = saved("{0}.rules", 'never braces: store && kernel != "{lambda()#1}"\nignore hang\n')
        run = run_of(made("clean"), "--rules", rules)
        self.assertIn('"{lambda()#1}"', run.results[0].message.text.format())
        self.assertIn("{0}.rules", run.invocations[0].tool_execution_notifications[0].message.text.format())

    def test_known_findings_stay_in_after_the_new(self) -> None:
        results = run_of(made("store_and_shift"), "--baseline", baseline("store")).results
        self.assertEqual([result.baseline_state for result in results], ["new", "unchanged"])

    def test_the_invocation_says_what_went_wrong_or_unchecked(self) -> None:
        runs = (
            ("cut_off", False, "incomplete"),
            ("failed", True, "signal 11"),
            ("unrecorded", True, "not checked: launch 1"),
        )
        for name, is_successful, text in runs:
            (invocation,) = run_of(made(name)).invocations
            self.assertEqual(invocation.execution_successful, is_successful)
            self.assertIn(text, invocation.tool_execution_notifications[0].message.text)

    def test_a_flood_is_capped_and_the_rest_counted(self) -> None:
        run = run_of(made("flood"))
        self.assertEqual(len(run.results), 5000)
        self.assertIn("100 more findings", run.invocations[0].tool_execution_notifications[0].message.text)


if __name__ == "__main__":
    unittest.main()
