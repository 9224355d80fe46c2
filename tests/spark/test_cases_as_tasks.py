"""Each folder of ../cases that copies anything, done by tasks. Here, so that it runs only once."""

import pytest

import test_cases
from support.scale_out import OnStandIn

CASES = [folder for folder in test_cases.CASES if not folder.name.startswith("refused-")]


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case_as_tasks(tmp_path, folder):
    test_cases.test_case(OnStandIn(tmp_path), folder)
