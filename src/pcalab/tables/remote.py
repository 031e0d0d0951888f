"""Files that are downloaded once into the user's cache."""

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from pcalab.tables.text import is_web_page

RETRIES, TIMEOUT_SECONDS = 2, 30
# A server that answers with one of these is waited for as long as it asks, up to a minute.
BUSY, LONGEST_WAIT_SECONDS = (429, 503), 60


class DownloadError(ValueError):
    pass


class _NoTable(Exception):
    """No ValueError, since Pooch would then try again."""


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
        files = pooch.create(
            self.path.parent,
            base_url="",
            registry={self.name: self.sha256},
            urls={self.name: self.origin},
            retry_if_failed=RETRIES if remote else 0,
        )
        try:
            files.fetch(self.name, downloader=partial(_transfer, progress=progress))
        except _NoTable as error:
            problem = str(error)
        except requests.HTTPError as error:
            is_busy = error.response is not None and error.response.status_code in BUSY
            cure = "run again later" if is_busy else "check the address"
            problem = f"the server answered {str(error).partition(' for url')[0]}; {cure}"
        except requests.exceptions.SSLError as error:
            found = re.search(r"certificate verify failed: ([^(]*)", str(error))
            problem = (
                f"the server's certificate is not trusted ({found[1].strip()}); if you trust its "
                "issuer, name that issuer's file in REQUESTS_CA_BUNDLE"
                if found
                else "no secure connection could be made; check the address"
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


def _transfer(origin: str, target: str, _: object, progress: bool) -> None:
    """Pooch keeps `target` only if this raises nothing."""
    if is_address(origin):
        _download(origin, Path(target), progress)
    else:
        shutil.copyfile(origin, target)
    with Path(target).open("rb") as file:
        start = file.read(1000)
    if not start.strip() or is_web_page(start):
        found = "a web page, perhaps one to sign in on" if start.strip() else "empty"
        raise _NoTable(f"what came is {found}, so nothing was kept; give the file's own address")


def _download(address: str, target: Path, progress: bool) -> None:
    import requests
    from tqdm import tqdm
    from urllib3 import Retry

    # Pooch tries again after other faults, but does not know of Retry-After.
    waiting = Retry(
        RETRIES,
        connect=0,
        read=0,
        other=0,
        raise_on_status=False,
        retry_after_max=LONGEST_WAIT_SECONDS,
    )
    # A server may call a .gz file's own compression an encoding; the file must stay as it is.
    is_packed = urlsplit(address).path.lower().endswith(".gz")
    headers = {"Accept-Encoding": "identity"} if is_packed else {}
    with requests.Session() as session, target.open("wb") as file:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=waiting))
        response = session.get(address, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
        if is_packed:
            response.raw.headers.discard("Content-Encoding")
        size = response.headers.get("Content-Length", "")
        total = int(size) if size.isdecimal() else None
        with tqdm.wrapattr(file, "write", total, disable=not progress) as counted:
            for chunk in response.iter_content(2**16):
                counted.write(chunk)
