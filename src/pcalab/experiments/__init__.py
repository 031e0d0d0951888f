"""The kinds of experiment. A kind is a module here, one in `report.kinds`, and a `.qmd`."""

from pcalab.experiments.analysis import Analysis
from pcalab.experiments.calibration import Calibration
from pcalab.experiments.eigenvalue_spread import EigenvalueSpread
from pcalab.experiments.geometry import Geometry
from pcalab.experiments.keys import Experiment
from pcalab.experiments.norm_concentration import NormConcentration
from pcalab.experiments.principal_directions import PrincipalDirections

KINDS: dict[str, type[Experiment]] = {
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
