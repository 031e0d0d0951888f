"""Ends the program with one message for the faults that are not bugs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pcalab.config.messages import ConfigError
from pcalab.report.quarto import QuartoError


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except (ConfigError, QuartoError) as error:
        sys.exit(str(error))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(
            f"{where}{error.strerror or error}. Finished work is kept; put this right and run "
            "again."
        )
    except KeyboardInterrupt:
        sys.exit(130)
