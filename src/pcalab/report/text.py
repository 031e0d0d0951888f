"""Numbers as a reader wants them, and text that stays text."""

import re
from math import floor, isfinite, isnan, log10
from typing import Any

from markupsafe import Markup

from pcalab.montecarlo import Estimate

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def inert(value: Any) -> Markup:
    """Entities for all ASCII punctuation, so that no Markdown, HTML, maths or shortcode is live."""
    if isinstance(value, Markup):
        return value
    return Markup(
        re.sub(r"[\x00-\x1f!-/:-@\[-`{-\x7f]", lambda found: f"&#{ord(found[0])};", str(value))
    )


def number(value: float, digits: int = 3) -> str:
    """To so many significant digits, but never rounding before the decimal point."""
    if value == 0 or not isfinite(value):
        return f"{abs(value):g}"
    if not 1e-6 <= abs(value) < 1e10:
        return scientific(value, digits)
    written = fixed(value, max(0, digits - 1 - _magnitude(value)))
    return written.rstrip("0").rstrip(".") if "." in written else written


def scientific(value: float, digits: int) -> str:
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    return f"{number(float(mantissa), digits)}×10{str(int(power)).translate(_SUPERSCRIPTS)}"


def percent(share: float, digits: int = 2) -> str:
    # 99.96% must not read as 100%.
    while share < 1 - 1e-9 and number(100 * share, digits) == "100":
        digits += 1
    return f"{number(100 * share, digits)}%"


def fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def with_error(estimate: Estimate) -> str:
    """Both rounded to where the error begins."""
    if isnan(estimate.value):
        return "–"
    if isnan(estimate.error):
        return number(estimate.value)
    if not estimate.error > 1e-12 * abs(estimate.value):
        return number(estimate.value, 4)
    return f"{like(estimate.value, estimate)}\xa0±\xa0{like(estimate.error, estimate)}"


def like(value: float, estimate: Estimate) -> str:
    """With as many decimals as `estimate` deserves."""
    if not estimate.error > 1e-12 * abs(estimate.value) or value == 0:
        return number(value, 4)
    decimals = -_magnitude(estimate.error / 2)
    if abs(estimate.value) >= 1e10 or (decimals > 7 and abs(value) < 1e-4):
        return scientific(value, max(1, decimals + _magnitude(value) + 1))
    return fixed(value, max(0, decimals))


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{number(seconds * scale, 2)}\xa0{unit}"


def shortened(words: str, length: int) -> str:
    """Cut in the middle, since names often differ only at the end."""
    half = length // 4
    return words if len(words) <= length else f"{words[: length - half - 1]}…{words[-half:]}"


def tick(value: float) -> str:
    """For a logarithmic axis."""
    if value > 0 and not 1e-3 <= value < 1e5 and log10(value) == round(log10(value)):
        return "10" + str(round(log10(value))).translate(_SUPERSCRIPTS)
    return number(value, 6)


def _magnitude(value: float) -> int:
    return floor(log10(abs(value)))
