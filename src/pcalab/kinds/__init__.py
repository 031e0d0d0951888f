"""The kinds of experiment. Each is a folder here, and has its prose in `reports/KIND.qmd`."""

from pcalab.config.keys import ExperimentConfig
from pcalab.kinds.analysis.experiment import Analysis
from pcalab.kinds.calibration.experiment import CALIBRATION
from pcalab.kinds.component_count.experiment import COMPONENT_COUNT
from pcalab.kinds.custom.experiment import CUSTOM
from pcalab.kinds.eigenvalue_spread.experiment import EIGENVALUE_SPREAD
from pcalab.kinds.geometry.experiment import Geometry
from pcalab.kinds.norm_concentration.experiment import NORM_CONCENTRATION
from pcalab.kinds.principal_directions.experiment import PRINCIPAL_DIRECTIONS

SIMULATIONS = {
    experiment.config.kind: experiment
    for experiment in (
        NORM_CONCENTRATION,
        PRINCIPAL_DIRECTIONS,
        EIGENVALUE_SPREAD,
        COMPONENT_COUNT,
        CALIBRATION,
        CUSTOM,
    )
}
KINDS: dict[str, type[ExperimentConfig]] = {
    **{kind: experiment.config for kind, experiment in SIMULATIONS.items()},
    Analysis.kind: Analysis,
    Geometry.kind: Geometry,
}
