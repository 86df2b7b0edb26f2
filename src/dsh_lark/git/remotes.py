"""Pushing, with the user's own credentials and none of the repository's settings but the remote's address."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

from dsh_lark.core.text import UserError
from dsh_lark.git import texts
from dsh_lark.git.checkout import Checkout
from dsh_lark.git.repository import Repository, is_checked_out

_NETWORK = "https:http:ssh:git"
_ADDRESS = re.compile(
    r"(?:(?P<web>https?)://(?:[^/]*@)?(?P<site>[\w.-]+(?::\d+)?)/"
    r"|ssh://(?:[^/]*@)?(?P<ssh>[\w.-]+)(?::\d+)?/"
    r"|(?:[\w.-]+@)?(?P<scp>[\w.-]{2,}):(?!//)/?)"
    r"(?P<project>[\w./~-]+?)(?:\.git)?/?",
    re.ASCII,
)
_NEW_REQUEST = {
    "github": "pull/new/{branch}",
    "gitlab": "-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}",
    "bitbucket": "pull-requests/new?source={branch}",
    **dict.fromkeys(("gitee", "gitea", "codeberg"), "compare/{base}...{branch}"),
}


@dataclass(frozen=True, slots=True)
class Remote:
    name: str
    url: str

    @property
    def shown(self) -> str:
        """A token is often written where the user's name goes."""
        return re.sub(r"(?<=://)[^/]*@", "", self.url)

    def request_link(self, branch: str, base: str) -> str:
        """The page that opens a pull request. Empty for a host that is not known to have one."""
        if not (address := _ADDRESS.fullmatch(self.url)):
            return ""
        host = address["site"] or address["ssh"] or address["scp"]
        page = next((page for name, page in _NEW_REQUEST.items() if name in host.lower()), "")
        page = page.format(branch=quote(branch), base=quote(base or "HEAD"))
        return page and f"{address['web'] or 'https'}://{host}/{address['project']}/{page}"


def names(checkout: Checkout) -> list[str]:
    return [found[1] for key in checkout.config if (found := re.fullmatch(r"remote\.(.+)\.url", key))]


def remote_of(checkout: Checkout, base: str) -> Remote:
    config, known = checkout.config, names(checkout)
    preferred = (config.get("remote.pushdefault"), config.get(f"branch.{base}.remote"), "origin", *known)
    if not (name := next((name for name in preferred if name in known), None)):
        raise UserError(texts.NO_REMOTE)
    return Remote(name, config.get(f"remote.{name}.pushurl") or config[f"remote.{name}.url"])


def push(checkout: Checkout, remote: Remote, origin: Path) -> None:
    """Never by force. A relative address starts from `origin`."""
    url = remote.url
    if url.startswith("file://"):
        _copy(checkout, Path(unquote(url.removeprefix("file://"))).resolve())
    elif re.match(r"[^/\\]{2,}:", url):
        git = replace(checkout.git, reads_user_config=True, protocols=_NETWORK)
        git("push", "--recurse-submodules=no", "--", url, f"{checkout.head}:refs/heads/{checkout.branch}")
    else:
        _copy(checkout, (origin / url).resolve())
    checkout.refs("update-ref", "--no-deref", f"refs/remotes/{remote.name}/{checkout.branch}", checkout.head)


def _copy(checkout: Checkout, folder: Path) -> None:
    """`git push` would run the receiving side here too, under the settings of a repository that an agent may own."""
    directory = folder / ".git" if (folder / ".git").is_dir() else folder
    if not (directory / "HEAD").is_file():
        raise UserError(texts.NO_SUCH_REMOTE(path=folder))
    receiver, _ = Repository(folder, directory, directory).refs()
    if is_checked_out(receiver, checkout.branch):
        raise UserError(texts.CHECKED_OUT_ON_REMOTE(branch=checkout.branch))
    reference = f"refs/heads/{checkout.branch}"
    if (old := receiver.lookup("rev-parse", "-q", "--verify", reference)) and old != checkout.fork_point(
        checkout.resolve(old), checkout.head
    ):
        raise UserError(texts.REMOTE_AHEAD(branch=checkout.branch))
    theirs = receiver("for-each-ref", "--format=%(objectname)", "refs/heads")
    known = checkout.git("cat-file", "--batch-check=%(objectname)", stdin=theirs).splitlines()
    wanted = [checkout.head, *(f"^{commit}" for commit in known if not commit.endswith("missing"))]
    pack = checkout.git("pack-objects", "--revs", "--stdout", stdin="\n".join(wanted) + "\n")
    replace(checkout.git, objects=receiver.objects)("index-pack", "--stdin", "--strict", stdin=pack)
    receiver("update-ref", reference, checkout.head, old)
