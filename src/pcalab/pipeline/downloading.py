"""The job that fills the cache with a study's remote files. One job, so one message if offline."""

from collections.abc import Iterable

from pcalab.config.messages import ConfigError
from pcalab.pipeline.specs import Job
from pcalab.tables.remote import DownloadError


def download(jobs: Iterable[Job]) -> None:
    for job in jobs:
        try:
            job.config.fetch()
        except DownloadError as error:
            raise ConfigError(f"{job.source}: {error}") from None
