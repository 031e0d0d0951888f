"""Runs replicates one by one: a sample, each method on it, and the measures of each."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from math import nan
from time import perf_counter
from typing import Any

import numpy as np

from pcalab.sampling.engines import engine_of
from pcalab.sampling.functions import Call, ReplicateFailure, Unprovided, Unusable, described
from pcalab.sampling.sample import VALUES, Generated, Sample, truth_of
from pcalab.sampling.setting import Setting
from pcalab.simulation import draws as kept
from pcalab.simulation.draws import Draws
from pcalab.simulation.experiment import Experiment

MAX_VECTOR, MAX_MEASURES = 2000, 200
# The fourth power of a measure must not overflow.
LARGEST = 1e70
UNSEEDED = "a function draws from np.random, which the seed does not control; name and use rng"
_NUMBERS = {float, int, bool, np.float64, np.bool_, np.int64}


def run(
    experiment: Experiment, settings: Sequence[Setting], key: str, numbers: range
) -> list[Draws]:
    """The settings differ in their method alone, and so share each sample."""
    start, first = perf_counter(), settings[0]
    recorders = [_Recorder(experiment, setting) for setting in settings]
    watched = any(setting.calls_users_code for setting in settings)
    source = _source(first)
    with warnings.catch_warnings(record=True, action="always") if watched else nullcontext() as log:
        for number, sample in zip(numbers, samples(first, key, numbers, source), strict=True):
            failure = _started(sample, source, number)
            from_drawing = _taken(log)
            for recorder in recorders:
                before = _global_state() if watched and number == 0 else None
                recorder.record(sample, source, failure)
                if before and before != _global_state():
                    warnings.warn(UNSEEDED, stacklevel=1)
                if log or from_drawing:
                    recorder.warn(from_drawing + _taken(log))
    seconds = (perf_counter() - start) / len(numbers) / len(settings)
    return [recorder.draws(numbers, seconds) for recorder in recorders]


def samples(
    setting: Setting, key: str, numbers: range, source: Call | None = None
) -> Iterator[Sample]:
    if not setting.generate:
        return engine_of(setting).samples(setting, key, numbers)
    truth, generate = truth_of(setting), source or _source(setting)
    assert generate
    return (Generated(setting, truth, f"{key} {number}", generate) for number in numbers)


def offered(setting: Setting) -> list[str]:
    """The values that a replicate computes when they are named."""
    if setting.generate:
        return [name for name in VALUES if name != "truth"]
    return list(VALUES) if setting.samples > 1 else ["X", "X_new", "truth"]


def _source(setting: Setting) -> Call | None:
    if setting.generate:
        return setting.call("generate")
    return setting.sampler if setting.distribution.function else None


def _started(sample: Sample, source: Call | None, number: int) -> ReplicateFailure | None:
    # Looking at NumPy's global generator is slow, and once is enough.
    before = _global_state() if source and number == 0 else None
    try:
        sample.start()
        if before and before != _global_state():
            raise Unprovided(
                "it draws from np.random, which no seed here controls; give it a parameter rng, "
                "and draw as in rng.standard_normal((50, 10))"
            )
    except (Exception, SystemExit) as error:
        return _failure(error, source.role if source else None)
    return None


def _global_state() -> bytes:
    state: Any = np.random.get_state()  # noqa: NPY002
    return state[1].tobytes() + repr(state[2:]).encode()


def _failure(error: BaseException, role: str | None) -> ReplicateFailure:
    """Only a user's function can fail a replicate. Anything else ends the run."""
    if isinstance(error, ReplicateFailure):
        return error
    if role is None or isinstance(error, MemoryError):
        raise error
    return ReplicateFailure(role, error)


def _taken(log: list[warnings.WarningMessage] | None) -> list[warnings.WarningMessage]:
    if not log:
        return []
    taken, log[:] = log[:], []
    return taken


class _Recorder:
    """One method's results."""

    def __init__(self, experiment: Experiment, setting: Setting) -> None:
        self._experiment, self._setting = experiment, setting
        self._own: list[dict[str, Any]] = []
        self._users: list[dict[str, Any]] = []
        self._worked: list[int] = []
        self._failed: list[int] = []
        self._warned: list[int] = []
        self._notes: Draws = {}
        self._watched, method, values = setting.calls_users_code, setting.method, offered(setting)
        self._built_in = method.code.function if method and not method.is_users else None
        self._method = None
        if method and method.is_users:
            withheld = ["X_new", "estimate", *([] if method.oracle else ["truth", "overlaps"])]
            self._method = setting.call("method", values, withheld)
        roles = [role for role in setting.functions if role.startswith("measure")]
        self._measures = [setting.call(role, values) for role in roles]

    def record(self, sample: Sample, source: Call | None, failure: ReplicateFailure | None) -> None:
        users: dict[str, Any] = {}
        self._users.append(users)
        if failure:
            self._fail(failure)
            return
        if source:
            users[kept.SECONDS + source.role] = source.seconds
        try:
            estimate = self._estimate(sample, users)
            measure = self._experiment.measure
            own = measure(sample, estimate) if measure else {}
        except (Exception, SystemExit) as error:
            self._fail(_failure(error, self._method.role if self._method else None))
            return
        if self._setting.method:
            sample["estimate"] = own.pop("estimate", estimate)
        measured = [self._measured(call, sample, users) for call in self._measures]
        if own or any(measured):
            self._worked.append(len(self._users) - 1)
            self._own.append(own)

    def warn(self, log: list[warnings.WarningMessage]) -> None:
        self._warned.append(len(self._users) - 1)
        text = f"{log[0].category.__name__}: {str(log[0].message).strip()}"
        self._notes.setdefault(kept.WARNING, np.array([text.splitlines()[0]]))

    def _estimate(self, sample: Sample, users: dict[str, Any]) -> Any:
        if not self._method:
            return self._built_in and self._built_in(sample)
        estimate = self._method(sample, sample.key)
        users[kept.SECONDS + self._method.role] = self._method.seconds
        if isinstance(sample, Generated):
            users[kept.CHECKSUM] = sample.checksum
        return estimate

    def _measured(self, call: Call, sample: Sample, users: dict[str, Any]) -> bool:
        """A measure that fails costs only its own values. Returns whether it gave any."""
        count = len(users)
        try:
            _add_measures(users, call(sample, sample.key), call.role)
            users[kept.SECONDS + call.role] = call.seconds
        except (Exception, SystemExit) as error:
            if self._method and "estimate" in call.function.wants and sample["estimate"] is None:
                problem = Unusable(f"it returned {described(None)}, on which the measure failed")
                self._fail(_failure(problem, self._method.role))
            else:
                self._fail(_failure(error, call.role))
        return len(users) > count

    def _fail(self, failure: ReplicateFailure) -> None:
        self._failed.append(len(self._users) - 1)
        self._notes.setdefault(kept.ERROR, np.array([failure.role, failure.cause, str(failure)]))

    def draws(self, numbers: range, seconds: float) -> Draws:
        experiment, setting, size = self._experiment, self._setting, len(numbers)
        draws = {name: kept.stacked([row[name] for row in self._own]) for name in _names(self._own)}
        draws = experiment.collect(setting, draws) if draws else {}
        if len(self._worked) < size:
            for name, values in draws.items():
                draws[name] = np.full((size, *values.shape[1:]), np.nan)
                draws[name][self._worked] = values
        if experiment.example in draws:
            count = max(0, experiment.examples_kept(setting) - numbers.start)
            draws[experiment.example] = draws[experiment.example][:count].copy()
        if not self._watched:
            return draws
        for name in _names(self._users):
            draws[name] = kept.stacked([row.get(name, nan) for row in self._users])
        draws[kept.FAILED] = _flags(size, self._failed)
        draws[kept.WARNED] = _flags(size, self._warned)
        draws[kept.LOST] = ~_flags(size, self._worked)
        return draws | self._notes | {kept.SECONDS + "all": np.full(size, seconds)}


def _flags(size: int, places: list[int]) -> np.ndarray:
    flags = np.zeros(size, dtype=bool)
    flags[places] = True
    return flags


def _names(rows: list[dict[str, Any]]) -> dict[str, None]:
    return dict.fromkeys(name for row in rows for name in row)


def _add_measures(users: dict[str, Any], returned: Any, role: str) -> None:
    """Of a dict, it adds all that it can before it raises."""
    if type(returned) not in _NUMBERS and hasattr(returned, "to_dict") and np.ndim(returned) == 1:
        labelled = all(isinstance(name, str) for name in returned.index)  # a pandas Series
        returned = returned.to_dict() if labelled else returned
    if type(returned) in _NUMBERS or not isinstance(returned, Mapping):
        users[kept.UNNAMED + role] = _usable(returned, "")
        return
    if not 1 <= len(returned) <= MAX_MEASURES:
        raise Unusable(f"expected a dict of 1 to {MAX_MEASURES} measures; got {len(returned)}")
    problems = []
    for name, value in returned.items():
        if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= 100):
            raise Unusable(f"a measure's name must be short text; got {described(name)}")
        if kept.NAMED + name in users:
            raise Unusable(f"another function returns {name!r} too; rename one")
        try:
            users[kept.NAMED + name] = nan if value is None else _usable(value, f" for {name!r}")
        except ValueError as error:
            problems.append(error)
    if problems:
        raise problems[0]


def _usable(value: Any, where: str) -> Any:
    if type(value) in _NUMBERS:
        if abs(value) < LARGEST:
            return value
    else:
        try:
            array = np.asarray(value)
        except ValueError:
            array = np.array(None)
        vector = not isinstance(value, tuple) and array.ndim <= 1 and array.size <= MAX_VECTOR
        if not vector or array.dtype.kind not in "fiub":
            raise Unusable(
                f"expected a number, a boolean, a list or array of up to {MAX_VECTOR:,} with one "
                f"for each component, or a dict of those; got {described(value)}{where}"
            )
        if (np.abs(array := array.astype(float)) < LARGEST).all():
            return array
    raise ValueError(
        f"expected finite numbers{where}; got NaN, or a value beyond {LARGEST:g}. "
        "To leave one out on purpose, return it as None in a dict"
    )
