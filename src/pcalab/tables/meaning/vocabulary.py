"""All the names and labels that mean something. They lower the evidence that values must give."""

import re

from pcalab.tables.numerals import UNDETECTED

# What a column's name may say that it is.
_ENDING = r"(?!.*(per|to)[\W_])(.*[\W_])?"
_HINTS = {
    "nameless": r"|\.\.\.1|unnamed: \d+(\.\d+)?|level_0|row ?names?",
    "counter": r"(?-i:X|V1)",
    "variable": r"(?-i:[xyz]\d*)",
    "postcode": rf"{_ENDING}(zip|plz|(zip|post|postal)[ _]?code|fips)",
    "id": rf"{_ENDING}u?id|id([\W_]\D+|no|nr|num)"
    r"|(subj(ect)?|participant|respondent|patient)([\W_]?(no|nr|num|number|code)\.?)?",
    "clock": r"(time|t|ts|epoch|period|week|month|day|hour)([\W_]+(m?s|sec|min|h|days?|utc)\W*)?",
    "year": rf"{_ENDING}(year|yr|jahr|année|año)",
    "date": rf"{_ENDING}(dat(e|um)|date_?time|time_?stamp)",
    "stamp": rf"{_ENDING}time",
    "serial": rf"#|index|idx|row|{_ENDING}(no|nr|num|number|code|key|case|obs|observation|record"
    r"|sample|student|person|seqn?)\.?",
    "ending": r".*(id|no|nr)",
    "group": "label|class|group|batch|condition|treatment|phenotype|sex",
}
HINTS = re.compile("|".join(f"(?P<{hint}>{words})" for hint, words in _HINTS.items()), re.I)
# What a column of labels is often called.
CORNER = re.compile(
    r"(.*[\W_])?(id|name|date|time|sample|gene|subject|label|country|variable|site)s?", re.I
)
# What a column is called whose values are subjects, however few they are.
SUBJECT = re.compile(
    r"(subj(ect)?|participant|respondent|patient|person|individual|donor|animal|mouse|rat)s?"
    r"([\W_]?(id|no|nr|num|number|code|name)\.?)?",
    re.I,
)
# Columns that a program adds beside the measurements, after those that give the program away.
BOOKKEEPING = {
    "Geneid": "Chr|Start|End|Strand|Length",
    "ResponseId": r"Status|Progress|Duration \(in seconds\)|Finished|Location(Lat|Long)itude",
    "IID PAT MAT": "FID|PAT|MAT|SEX|PHENOTYPE",
}
# Words that tend to mark a gap.
GAP_LIKE = rf"{UNDETECTED}|(?i:^\W+$|^dk$|miss|refus|know|answer|skip|applicable)"
# What a row's label may say that it is.
LABEL = re.compile(
    r"(?P<sum>(.*[ _]|sub-?)?(total\w?s?|sums?|summe|gesamt)|all)|(?P<quartile>[27]5%|q[13])"
    r"|(?P<mean>(.* )?(means?|averages?|avg)|m)|(?P<median>median\w?|mdn|50%)"
    r"|(?P<standard_deviation>(std?\.? ?|standard )dev\w*|sd|std?|s\.d)|(?P<variance>var(iance)?)"
    r"|(?P<standard_error>(std?\.? ?|standard )err\w*|sem?)|(?P<count>n|count)"
    r"|(?P<minimum>min(imum)?)|(?P<maximum>max(imum)?)"
)
IN_SUBTOTAL = r"(?i)(\b|sub)(totals?|sums?|summe|gesamt|mean|average)\b"
# The tallies of unassigned reads that HTSeq and STAR put among the genes.
TALLY = re.compile(
    r"__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)"
)


def hint_of(name: str) -> str | None:
    found = HINTS.fullmatch(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))
    return found.lastgroup if found else None


def named(label: str | None) -> tuple[str, bool]:
    """The statistic that a label may mean, and whether it can hardly mean anything else."""
    word = re.sub(r"\s*\(.*\)$|[\s:.*=]+$", "", label or "").lower()
    name = (found.lastgroup or "") if (found := LABEL.fullmatch(word)) else ""
    return name.replace("_", " "), bool(name) and (len(word) > 3 or word in ("sum", "avg"))
