"""Files that are downloaded once into the user's cache."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

RETRIES, TIMEOUT_SECONDS = 2, 30


class DownloadError(ValueError):
    pass


def cache_folder() -> Path:
    return Path(
        os.environ.get("PCALAB_DOWNLOADS") or platformdirs.user_cache_path("pcalab") / "downloads"
    )


def is_address(text: str) -> bool:
    return bool(re.match(r"https?://", text, re.IGNORECASE))


def without_secrets(text: str) -> str:
    """Leaves out the password and the query of each address, since pages get passed on."""
    text = re.sub(r"(?i)(https?://)[^/\s]*@", r"\1", text)
    return re.sub(r"(?i)(https?://[^\s?]*)\?[^\s'\",}]*", r"\1", text)


@dataclass(frozen=True)
class Download:
    """A file from `url`, or from `mirror`: an address or a folder that has it under its name."""

    url: str
    sha256: str | None = None
    mirror: str | None = None

    @property
    def name(self) -> str:
        return (
            re.sub(r"[^\w.-]|^\.", "_", unquote(urlsplit(self.url).path).rsplit("/")[-1])[-100:]
            or "table"
        )

    @cached_property
    def origin(self) -> str:
        if self.mirror is None:
            return self.url
        if is_address(self.mirror):
            return f"{self.mirror.rstrip('/')}/{self.name}"
        direct = Path(self.mirror, self.name)
        below = [] if direct.exists() else sorted(Path(self.mirror).glob(f"*/{self.name}"))
        return str(below[0] if below else direct)

    @cached_property
    def path(self) -> Path:
        """A pinned file is known by its checksum, wherever it comes from."""
        identity = self.sha256 or self.origin
        if not self.sha256 and not is_address(self.origin) and Path(self.origin).exists():
            status = Path(self.origin).stat()
            identity += f" {status.st_size} {status.st_mtime_ns}"
        return cache_folder() / hashlib.sha256(identity.encode()).hexdigest()[:24] / self.name

    def fetch(self, progress: bool = True) -> None:
        import pooch  # slow to load, and most runs download nothing
        import requests

        pooch.get_logger().setLevel("ERROR")
        remote = is_address(self.origin)
        downloader = pooch.HTTPDownloader(progressbar=progress, timeout=TIMEOUT_SECONDS)
        files = pooch.create(
            self.path.parent,
            base_url="",
            registry={self.name: self.sha256},
            urls={self.name: self.origin},
            retry_if_failed=RETRIES if remote else 0,
        )
        try:
            files.fetch(self.name, downloader=downloader if remote else _copy)
        except requests.HTTPError as error:
            problem = (
                f"the server answered {str(error).partition(' for url')[0]}; check the address"
            )
        except (requests.ConnectionError, requests.Timeout):
            problem = (
                "the server cannot be reached; check the network, or set mirror: to a folder or "
                "an address that has the file"
            )
        except requests.RequestException:
            problem = f"the transfer broke off {RETRIES + 1} times; run again later"
        except FileNotFoundError:
            problem = "there is no such file; check the folder"
        except ValueError as error:
            found = re.search(r"got ([0-9a-f]{64})", str(error))
            problem = (
                f"its sha256 is {found[1] if found else 'different'}, not the pinned "
                f"{self.sha256}; the file has changed, so nothing was kept"
            )
        else:
            return
        raise DownloadError(f"cannot get {without_secrets(self.origin)}: {problem}")


def _copy(origin: str, target: str, _: object) -> None:
    shutil.copyfile(origin, target)
