"""A comparison of methods as a LaTeX table of estimate (standard error)."""

import re
from math import floor, isfinite, log10

from pcalab.montecarlo import Estimate
from pcalab.sampling.setting import Setting
from pcalab.simulation.frames import parameters
from pcalab.simulation.simulation import Simulation
from pcalab.simulation.statistics import Statistic, failures

HEADINGS = {"samples": "$n$", "dimension": "$p$", "aspect_ratio": "$p/n$"}
SYMBOLS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def methods_table(experiment: Simulation, statistics: dict[Setting, list[Statistic]]) -> str:
    """A row for each setting; a column for each method, and for its gain over the first."""
    methods = experiment.labels["method"]
    values = {setting: parameters(experiment, setting) for setting in statistics}
    varied = [
        name
        for name in next(iter(values.values()))
        if name not in ("method", "aspect_ratio")
        and len({each[name] for each in values.values()}) > 1
    ]
    shown = list(dict.fromkeys(["samples", "dimension", *varied]))
    headings = [HEADINGS.get(name) or _escaped(name) for name in shown] + list(
        map(_escaped, methods)
    )
    headings += [f"{_escaped(name)} $-$ {_escaped(methods[0])}" for name in methods[1:]]
    rows, settings = [], list(statistics)
    for start in range(0, len(settings), len(methods)):
        group = settings[start : start + len(methods)]
        cells = [_escaped(str(values[group[0]][name])) for name in shown]
        cells += [
            _cell(statistics[each], "subspace_overlap_mean") + _worked(each, statistics[each])
            for each in group
        ]
        cells += [_cell(statistics[each], "subspace_overlap_difference") for each in group[1:]]
        rows.append(" & ".join(cells) + r" \\")
    return "\n".join(
        [
            "% Mean overlap with the true subspace, and paired differences (Monte-Carlo errors).",
            rf"\begin{{tabular}}{{{'l' * len(shown)}{'r' * (2 * len(methods) - 1)}}}",
            r"\hline",
            " & ".join(headings) + r" \\",
            r"\hline",
            *rows,
            r"\hline",
            r"\end{tabular}",
            "",
        ]
    )


def _cell(statistics: list[Statistic], name: str) -> str:
    value, error = next(
        (each.estimate for each in statistics if each.name == name), Estimate(float("nan"), 0)
    )
    if not isfinite(value):
        return "--"
    decimals = min(8, max(3, -floor(log10(error / 2)))) if error > 1e-12 else 3
    return f"{value:z.{decimals}f} ({error:.{decimals}f})".replace("-", "$-$")


def _worked(setting: Setting, statistics: list[Statistic]) -> str:
    failed = failures(setting, statistics)
    return f" [{setting.replicates - failed} of {setting.replicates} worked]" if failed else ""


def _escaped(text: str) -> str:
    text = re.sub(
        r"[\\~^<>|&%$#_{}]",
        lambda sign: f"\\{SYMBOLS[sign[0]]}{{}}" if sign[0] in SYMBOLS else f"\\{sign[0]}",
        text,
    )
    return f"{{{text}}}" if text.startswith(("[", "*")) else text
