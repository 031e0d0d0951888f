"""The job that makes the index, from the card that each report left."""

import shutil

from markupsafe import Markup

from pcalab.files import write_text
from pcalab.pipeline.folders import StudyFolder, read_json
from pcalab.report import page


def index(study: StudyFolder) -> None:
    spec, cards = read_json(study.index_spec), []
    with page.staging() as stage:
        for place, name in enumerate(spec["names"]):
            folder = study.experiment(name)
            card, picture = read_json(folder.card), stage / f"cover-{place}.png"
            shutil.copyfile(folder.cover, picture)
            cards.append(
                card
                | {
                    "name": name,
                    "picture": picture.name if picture.stat().st_size else None,
                    "finding": Markup(card["finding"]),
                }
            )
        filled = page.filled("index.qmd", {"title": spec["title"], "cards": cards})
        write_text(study.index, page.rendered(str(filled), stage, spec["title"]))
