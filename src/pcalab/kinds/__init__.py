"""The kinds of experiment. A kind is a module here, one in `report.kinds`, and a `.qmd`."""

from pcalab.config.keys import ExperimentConfig
from pcalab.kinds.analysis.experiment import Analysis
from pcalab.kinds.calibration.experiment import Calibration
from pcalab.kinds.eigenvalue_spread.experiment import EigenvalueSpread
from pcalab.kinds.geometry.experiment import Geometry
from pcalab.kinds.norm_concentration.experiment import NormConcentration
from pcalab.kinds.principal_directions.experiment import PrincipalDirections

KINDS: dict[str, type[ExperimentConfig]] = {
    kind.kind: kind
    for kind in (
        NormConcentration,
        PrincipalDirections,
        EigenvalueSpread,
        Calibration,
        Analysis,
        Geometry,
    )
}
