"""Where this copy was installed from, and the newest version there. Everything here blocks."""

import json
import re
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
from packaging.version import Version
from socksio import SOCKSError

from dsh_lark import __version__
from dsh_lark.config.proxies import proxy_for
from dsh_lark.core.text import UserError
from dsh_lark.lifecycle import texts
from dsh_lark.system.programs import output_of

NAME = "dsh-lark"


@dataclass(frozen=True, slots=True)
class Offer:
    source: str
    version: str
    """A version, or the start of a commit id. Empty for a source that the user named."""
    is_new: bool
    target: tuple[str, ...]
    """What to give the installer."""
    options: tuple[str, ...] = ()
    checkout: Path | None = None
    """The git checkout that this copy runs from, which must be brought up to date first."""


def newest(registry: str) -> Offer:
    """The newest version at the source that the installer recorded. With no record, the source is an index."""
    origin = json.loads(distribution(NAME).read_text("direct_url.json") or "{}")
    if not origin:
        return _in_index(registry)
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        return _in_git(url, vcs.get("requested_revision", ""), vcs["commit_id"])
    if "dir_info" not in origin:
        raise UserError(texts.FROM_A_FILE(source=url))
    folder = Path(url2pathname(urlsplit(url).path))
    return _in_checkout(folder) if origin["dir_info"].get("editable") else _in_folder(folder)


def named(spec: str) -> Offer:
    """A source that the user typed."""
    url = re.sub(rf"^{NAME}\s*@\s*", "", spec.strip())
    if re.match(r"[a-z][a-z+]+://", url):
        url = f"git+{url}" if re.search(r"\.git(@|$)", url) and not url.startswith("git+") else url
    elif url and (path := Path(url).expanduser()).exists():
        url = path.resolve().as_uri()
    else:
        raise UserError(texts.BAD_PACKAGE(spec=spec))
    return Offer(url, "", True, _requirement(url))


def _requirement(url: str) -> tuple[str]:
    """A named requirement, so that the installer refuses another project. Older pips reject `name @ git+file://…`."""
    return (f"{url}#egg={NAME}" if url.startswith("git+file:") else f"{NAME} @ {url}",)


def _in_git(url: str, revision: str, installed: str) -> Offer:
    wanted = revision or "HEAD"
    listed = output_of("git", "ls-remote", "--", url, wanted, f"{wanted}^{{}}").splitlines()
    commits = {ref: commit for commit, ref in map(str.split, listed)}
    refs = (f"refs/tags/{wanted}^{{}}", f"refs/tags/{wanted}", f"refs/heads/{wanted}", wanted)
    # A revision that names no ref is a commit, and so stays where it is.
    commit = next((commits[ref] for ref in refs if ref in commits), installed)
    # pip records a local path unquoted.
    source = (f"git+{url}@{revision}" if revision else f"git+{url}").replace(" ", "%20")
    return Offer(source, commit[:8], commit != installed, _requirement(source))


def _in_checkout(folder: Path) -> Offer:
    git = ("git", "-C", folder)
    commit = "@{upstream}"
    output_of(*git, "rev-parse", commit)
    output_of(*git, "fetch", "--quiet")
    is_new = output_of(*git, "rev-list", "--count", f"HEAD..{commit}") != "0"
    version = output_of(*git, "rev-parse", commit)[:8]
    return Offer(str(folder), version, is_new, ("--editable", str(folder)), checkout=folder)


def _in_folder(folder: Path) -> Offer:
    versions = _versions((folder / "src/dsh_lark/__init__.py").as_uri(), r'__version__ = "(\d+(?:\.\d+)*)"')
    return Offer(str(folder), versions[-1], versions[-1] != __version__, _requirement(folder.as_uri()))


def _in_index(registry: str) -> Offer:
    if not registry:
        raise UserError(texts.UNKNOWN_INDEX)
    version = _versions(f"{registry}/{NAME}/", r"<a (?![^>]*data-yanked)[^>]*>\s*dsh_lark-(\d+(?:\.\d+)*)-")[-1]
    is_new = Version(version) > Version(__version__)
    return Offer(registry, version, is_new, (f"{NAME}=={version}",), ("--index-url", registry))


def _versions(url: str, pattern: str) -> list[str]:
    try:
        found = re.findall(pattern, _read(url).decode(errors="replace"))
    except (OSError, ValueError, httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
        raise UserError(texts.SOURCE_UNREADABLE(source=url, detail=error)) from error
    if not found:
        raise UserError(texts.SOURCE_UNREADABLE(source=url, detail="it lists no release"))
    return sorted(found, key=Version)


def _read(url: str) -> bytes:
    if url.startswith("file:"):
        return Path(url2pathname(urlsplit(url).path)).read_bytes()
    proxy = proxy_for(url)
    with httpx.Client(transport=httpx.HTTPTransport(proxy=proxy.url if proxy else None), timeout=30) as http:
        return http.get(url, follow_redirects=True).raise_for_status().content
