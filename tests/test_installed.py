import json
import re
import subprocess
import sys

import jsonschema
import pytest
from conftest import ROOT
from ruamel.yaml import YAML

from pcalab import cli
from pcalab.pipeline.starting import examples
from pcalab.study.config import load_study
from pcalab.study.schema import json_schema, reference


@pytest.mark.parametrize("example", [None, *examples()])
def test_a_new_study_is_whole_and_fits_its_schema(tmp_path, example):
    cli.main(["init", str(tmp_path), *(["--example", example] if example else [])])
    assert load_study(tmp_path / "config.yaml").output == tmp_path / "results"
    schema = json.loads((tmp_path / "pcalab.schema.json").read_text("utf-8"))
    jsonschema.validate(YAML(typ="safe").load(tmp_path / "config.yaml"), schema)


@pytest.mark.parametrize(
    "keys",
    [
        {"replicate": 5},
        {"replicates": 1},
        {"samples": "many"},
        {"covariance": {"ar1": [0.5, 2]}},
        {"distribution": "cauchy"},
        {"table": "t.csv"},
        {"kind": "other"},
        {"method": "mine"},
    ],
)
def test_the_schema_refuses_what_the_models_do(keys):
    experiment = {"kind": "principal_directions", "samples": 5, "dimension": [2, 3]}
    jsonschema.validate({"experiments": {"a": experiment}}, json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"experiments": {"a": experiment | keys}}, json_schema())


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(SystemExit, match="exists already"):
        cli.main(["init", str(tmp_path)])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_run_explains_a_config_that_snakemake_cannot_parse(project):
    project.configure("experiments:\n\ta: 1", "tabs.yaml")
    assert "tabs.yaml: line 2" in project.run(
        "run", "--configfile", "tabs.yaml", program="pcalab.cli", succeeds=False
    )


def test_the_config_reference_is_made_from_the_models():
    page = (ROOT / "docs/config.md").read_text("utf-8")
    assert "None" not in reference()
    assert reference() in page, "paste in the output of: python -m pcalab.study.schema"


def test_the_docs_link_to_files_that_exist():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / link).exists(), (page, link)


def test_help_loads_no_library():
    code = "import sys, pcalab.cli; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
