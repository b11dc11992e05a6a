"""JUnit reports, read back with junitparser."""

import unittest
from pathlib import Path
from typing import Any

import junitparser
from reading import (
    AWKWARD_SHOWN,
    SCRATCH,
    baseline,
    faulty_examples,
    made,
    report,
    saved,
)

RUN = {"the recording": "passed", "the program's exit": "passed"}


def cases(*arguments: str | Path, status: int | None = None) -> list[Any]:
    """Checks what CI services rely on: true totals, one result a case, and no name twice."""
    path = saved("junit.xml", report("junit", *arguments, status=status))
    (suite,) = junitparser.JUnitXml.fromfile(str(path))
    found = list(suite)
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped), stated
    assert all(len(case.result) <= 1 for case in found)
    assert len({(case.classname, case.name) for case in found}) == len(found)
    return found


def outcomes(*arguments: str | Path, status: int) -> dict[str, str]:
    return {
        case.name: type(case.result[0]).__name__.lower() if case.result else "passed"
        for case in cases(*arguments, status=status)
    }


class JUnit(unittest.TestCase):
    def test_each_kernel_is_a_case(self) -> None:
        self.assertEqual(outcomes(made("clean"), status=0), {"scale": "passed", "shift": "passed", **RUN})
        self.assertEqual(outcomes(made("store"), status=1), {"scale": "failure", "shift": "passed", **RUN})
        self.assertEqual(outcomes(made("unrecorded"), status=0), {"scale": "passed", "shift": "skipped", **RUN})
        self.assertEqual(outcomes(made("store"), "--kernel", "shift", status=0), {"shift": "passed", **RUN})

    def test_each_test_or_outermost_range_is_a_case(self) -> None:
        expected = {"a.py::test_good": "passed", "a.py::test_bad[<1>]": "failure", "epoch": "passed", "fill": "passed"}
        self.assertEqual(outcomes(made("ranges"), status=1), expected | RUN)

    def test_the_processes_of_a_job_share_their_cases(self) -> None:
        scale, shift, *run = cases(made("clean"), made("rank_3"), status=1)
        self.assertIn("ranks    3\n", scale.result[0].text)
        self.assertEqual((shift.result, len(run)), ([], 2))

    def test_one_failure_holds_all_of_a_kernels_findings(self) -> None:
        failure = cases(made("three_in_scale"), status=1)[0].result[0]
        self.assertEqual(failure.type, "oob-global")
        self.assertEqual(failure.message, "kernel.cu:2: 24 of 1,024 threads write past the end of `arg0` in scale")
        for line in 2, 3, 4:
            self.assertIn(f"kernel.cu:{line} ", failure.text)

    def test_a_run_that_proves_nothing_is_in_error(self) -> None:
        self.assertEqual(outcomes(made("empty"), status=2), RUN | {"the recording": "error"})
        self.assertEqual(outcomes(made("empty"), "--allow-empty", status=0), RUN)
        self.assertEqual(outcomes(made("cut_off"), status=2)["the recording"], "error")
        self.assertEqual(outcomes(made("failed"), status=3)["the program's exit"], "error")
        idle = saved("idle.rules", "never odd in absent: gid == 1")
        self.assertEqual(outcomes(made("clean"), "--rules", idle, status=2)["the recording"], "error")
        self.assertEqual(outcomes(SCRATCH / "absent.wtrace", status=2), {"the recording": "error"})

    def test_only_what_fails_the_run_fails_a_case(self) -> None:
        self.assertEqual(outcomes(made("warning"), status=0)["host code"], "passed")
        self.assertEqual(outcomes(made("warning"), "--fail-on", "warning", status=1)["host code"], "failure")
        self.assertEqual(outcomes(made("store"), "--fail-on", "never", status=0)["scale"], "failure")
        scale, shift, *_ = cases(made("store_and_shift"), "--baseline", baseline("store"), status=1)
        self.assertEqual((len(scale.result), len(shift.result)), (0, 1))
        self.assertIn("known: error[oob-global]", scale.system_out)

    def test_a_flood_is_capped_and_the_rest_counted(self) -> None:
        text = cases(made("flood"), status=1)[1].result[0].text
        self.assertIn("... and 5,068 more findings", text)
        self.assertLess(len(text), 20_000)

    def test_names_stay_text(self) -> None:
        case = cases(made("awkward"), status=1)[0]
        self.assertEqual(case.classname, "warptrace.=1+1<b>")
        self.assertIn("// " + AWKWARD_SHOWN, case.result[0].text)

    def test_the_faulty_examples_make_one_report(self) -> None:
        failures = [case for case in cases(*faulty_examples(), status=1) if case.result]
        self.assertGreater(len(failures), 20)


if __name__ == "__main__":
    unittest.main()
