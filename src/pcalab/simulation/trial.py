"""Tries users' functions before a run, to explain mistakes early and to time them.

The replicates that it draws are the run's own first ones, so that no function is called twice.
"""

from collections.abc import Collection
from time import perf_counter

import numpy as np

from pcalab.config.keys import suggestion
from pcalab.sampling.functions import Unprovided, Unusable
from pcalab.sampling.sampler_trial import check_sampler
from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.blocks import Block, Group, one_blas_thread
from pcalab.simulation.cache import Cache
from pcalab.simulation.draws import Draws, extended
from pcalab.simulation.run import Outcome, outcomes_of
from pcalab.simulation.simulation import Simulation

# A function that fails gets this many replicates in which to work once.
CHANCES = 8
# After this long, only the settings that call a function in a new way are still tried.
SECONDS = 2
# Until then, up to this many others are, at even steps through the grid.
OTHERS = 20
# The measures of one sample's methods are held in memory together, for all replicates.
MAX_VALUES = 100_000_000


def try_out(simulation: Simulation, cache: Cache) -> None:
    """Raises ValueError, or sets the simulation's pace."""
    measures: dict[str, None] = {}
    if simulation.calls_users_code:
        with one_blas_thread():
            _check_samplers(simulation)
            tried = _tried(simulation, cache)
        outcomes = [each for found in tried.values() for each in found]
        _check_failures(outcomes)
        _check_size(simulation, tried)
        simulation.set_pace(_pace(simulation.groups, tried))
        measures = dict.fromkeys(name for each in outcomes for name in each.measures.users)
        if not all(each.has_worked for each in outcomes):
            return  # what it would have measured is known only after the run
    check_names(simulation, measures)


def check_names(simulation: Simulation, measures: Collection[str]) -> None:
    """That the keys which name a measure, a statistic or a column name one that there is."""
    config, statistics = simulation.config, simulation.statistics(measures)
    by_measure = config.summaries if isinstance(config.summaries, dict) else {}
    for name in by_measure:
        _check("summaries", "measure", name, [*simulation.experiment.measures, *measures])
    asked = [each for some in by_measure.values() for each in some] or config.summaries
    paired = any(getattr(each, "name", "") == "reduction" for each in asked)
    if paired and len(simulation.groups[0].settings) < 2:
        raise ValueError("summaries: reduction is from the first method, so give two or more")
    by_name = {each.name: each for each in statistics}
    for name in simulation.precision(statistics):
        _check("precision", "statistic", name, by_name)
        for setting in simulation.settings:
            if not setting.distribution.has_moment(by_name[name].order(setting, 1)):
                raise ValueError(
                    f"precision: {name} has no standard error under "
                    f"{setting.distribution.label}; give replicates instead"
                )
    names = [*by_name, *["failure_rate"] * simulation.calls_users_code]
    columns = [each.name for each in simulation.shown_columns]
    columns += ["component", "true_eigenvalue", "at", "statistic", "replicates", "engine"]
    for key in ("figures", "tables"):
        for name, display in getattr(config, key).items():
            for statistic in display.statistics:
                _check(f"{key}.{name}", "statistic", statistic, names)
            for column in display.placed:
                _check(f"{key}.{name}", "column", column, columns)


def _check(key: str, what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        hint = suggestion({"n": "samples", "p": "dimension"}.get(name, name), known)
        whole = f" There are: {', '.join(known)}" if hint.endswith("?") else ""
        raise ValueError(f"{key}: there is no {what} {name!r}; {hint}{whole}")


def _check_samplers(simulation: Simulation) -> None:
    for law in dict.fromkeys(each.distribution for each in simulation.settings):
        if law.function:
            using = [each for each in simulation.settings if each.distribution == law]
            check_sampler(using, covariance_too=law.family not in simulation.unchecked_samplers)


def _tried(simulation: Simulation, cache: Cache) -> dict[int, list[Outcome]]:
    """By the place of the group."""
    groups, start = simulation.groups, perf_counter()
    places = [place for place, group in enumerate(groups) if group.calls_users_code]
    needed = {_way_of_calling(groups[place]): place for place in reversed(places)}.values()
    largest = max(reversed(places), key=lambda place: groups[place].seconds)
    tried = {}
    for place in dict.fromkeys([*sorted(needed), largest, *places[:: 1 + len(places) // OTHERS]]):
        elapsed = perf_counter() - start
        if place in needed or elapsed < SECONDS * (5 if place == largest else 1):
            tried[place] = _first_replicates(simulation, groups[place], cache)
    return tried


def _way_of_calling(group: Group) -> tuple[frozenset[str], ...]:
    first = group.settings[0]
    functions = (each.code.digest for each in first.functions.values())
    return frozenset(functions), *map(frozenset, first.named("measure"))


def _first_replicates(simulation: Simulation, group: Group, cache: Cache) -> list[Outcome]:
    """Two, as the first pays for imports; or more, until each method has worked."""
    draws: list[Draws] = []
    for count in range(1, min(CHANCES, group.replicates) + 1):
        draws = extended(draws, cache.get(Block(group, range(count - 1, count))), count)
        for setting, each in zip(group.settings, draws, strict=True):
            _refuse(setting, each, Unprovided)
        if count >= 2 and not any(each.get(kept.FAILED, np.zeros(1)).all() for each in draws):
            break
    return outcomes_of(simulation, group, count, draws)


def _check_failures(outcomes: list[Outcome]) -> None:
    """A function that never returned the right kind of thing is mistaken, and not unlucky."""
    worked = [each.setting.functions.values() for each in outcomes if each.has_worked]
    sound = {function.code.digest for functions in worked for function in functions}
    for setting, draws, _, _ in outcomes:
        _refuse(setting, draws, Unusable, unless=sound)


def _refuse(
    setting: Setting, draws: Draws, mistake: type[ValueError], unless: Collection[str] = ()
) -> None:
    """Raises if the first failure is this mistake. `unless` has the digests of code to excuse."""
    role, cause, text = draws.get(kept.ERROR, ["", "", ""])
    if cause == mistake.__name__ and setting.functions[role].code.digest not in unless:
        raise ValueError(f"{role.split()[0]}: {setting.functions[role].label}: {text}")


def _check_size(simulation: Simulation, tried: dict[int, list[Outcome]]) -> None:
    """Under `precision` the cap is seldom met, so it is not held to this."""
    for place, outcomes in tried.items() if not simulation.config.precision else ():
        each = sum(
            values[:1].size for found in outcomes for values in found.measures.users.values()
        )
        if (count := each * simulation.groups[place].replicates) > MAX_VALUES:
            raise ValueError(
                f"replicates: times the {each:,} numbers that are measured on each sample, that is "
                f"{count:,} for one setting; the limit is {MAX_VALUES:,}"
            )


def _pace(groups: list[Group], tried: dict[int, list[Outcome]]) -> list[float | None]:
    """A group that was not tried is taken to be like the average of those that were."""
    timed = {}
    for place, outcomes in tried.items():
        group, times = groups[place], [_least_seconds(each.draws) for each in outcomes]
        timed[place] = len(times) * float(np.mean([each["all"] for each in times if each]))
        # The first replicates also pay for setting an engine up, which our own costs leave out.
        calls = sum(
            its for each in times for role, its in each.items() if role != "all" and its > 0
        )
        if not group.settings[0].generate:
            timed[place] = min(timed[place], calls + 3 * group.seconds)
    average = float(np.mean(list(timed.values())))
    return [
        timed.get(place, average) if group.calls_users_code else None
        for place, group in enumerate(groups)
    ]


def _least_seconds(draws: Draws) -> dict[str, float]:
    """By role, and for all of a replicate."""
    keys = [key for key in draws if key.startswith(kept.SECONDS)]
    return {key.removeprefix(kept.SECONDS): float(np.fmin.reduce(draws[key])) for key in keys}
